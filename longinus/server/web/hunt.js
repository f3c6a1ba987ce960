// One hunt: its answer, what can be done next, and its downloads.

// Of a damaged save.
const NO_VIEW = { places: { open: 0, done: 0, kept: 0 }, sites: { found: 0, none: 0, unknown: 0 }, near: [], notes: [] };
let watched = { id: "" }; // with its `job`, its `order`, and the `view` that the server has of its results

function stateOf(job) {
  const limited = job.summary?.pages.queued ? "Stopped at its limit" : "Not complete";
  const done = job.summary?.complete ? ["Complete", "good"] : [limited, "warn"];
  if (job.state === "done") return done;
  const words = { queued: "Waiting", running: "Running", failed: "Failed", cancelled: "Stopped" };
  return [words[job.state], hasEnded(job) ? "warn" : ""];
}

function headline(job, view) {
  const sofar = hasEnded(job) ? "" : " so far";
  if (!view.places) return counted(view.items, "item") + sofar;
  const [all, open] = [placesNow(view), view.places.open];
  if (all)
    return open < all
      ? `${figure(open)} of ${counted(all, "place")} left`
      : counted(all, "place") + (job.earlier && !sofar ? " left" : sofar);
  if (!sofar && view.near.length) return "No hit, but a near miss";
  if (job.summary?.complete && !view.places.unchecked) return view.places.gone ? "Nothing is left" : "Not found";
  return sofar ? "Nothing so far" : pagesRead(job) ? "Not found in what was read" : "No page was read";
}

function verdict(job, view) {
  if (job.state === "queued") return "It starts when another hunt has ended. You can close this page and come back.";
  const queued = job.summary?.pages.queued ?? 0;
  const read = `${counted(pagesRead(job), "page")} read`;
  if (job.state === "running") return `${read}, ${figure(queued)} known to go. You can close this page and come back.`;
  if (job.summary.complete)
    return `${read}: every page that the hunt could reach${view.left_out ? ", but for what it left out on purpose" : ""}.`;
  const gaps = [view.gaps && `${figure(view.gaps)} not read in full`, queued && `${figure(queued)} not yet visited`];
  return `${[read, ...gaps].filter(Boolean).join(", ")}. ${pagesRead(job) ? "There may be more." : "This says nothing about your words."}`;
}

function bySite(job, view) {
  const { found, none, unknown } = view.sites;
  const rest = [
    none && `not there on ${figure(none)}`,
    unknown && `not ${hasEnded(job) ? "" : "yet "}known for ${figure(unknown)}`,
  ];
  return siteCount(view) > 1
    ? `${[`Found on ${figure(found)} of ${figure(siteCount(view))} sites`, ...rest].filter(Boolean).join(", ")}.`
    : "";
}

function since(job, { places, compared }) {
  if (!compared || !hasEnded(job)) return "";
  const unchecked = places.unchecked ? ` ${counted(places.unchecked, "place")} could not be checked.` : "";
  return `Since last time: ${figure(places.gone)} gone, ${figure(places.new)} new, ${figure(placesNow({ places }) - places.new)} still there.${unchecked}`;
}

function notes(job, view) {
  const note = (text, offer, action) =>
    element("li", {}, text, ...(offer ? [" ", button(offer, "trouble", action)] : []));
  const refused =
    hasEnded(job) && siteCount(view) === 1 && watched.order.options?.robots !== false && job.summary.reasons.robots;
  return [
    job.error && note(plain(job.error)),
    ...(hasEnded(job) ? [...view.near, ...view.notes] : []).map(({ words, example, options, keywords }) =>
      note(`${words}, at ${example}.`, (options || keywords) && "Hunt for that too", () => huntWith(options, keywords)),
    ),
    refused &&
      note(
        `The site’s robots.txt asks crawlers to keep out of ${counted(refused, "page")}.`,
        "The site is mine: read on",
        () => resume({ robots: false }),
      ),
    ...job.warnings.map((warning) => note(plain(warning))),
  ];
}

function showHunt() {
  const { job, view } = watched;
  const [state, tone = ""] = stateOf(job);
  const pages = job.summary?.pages ?? { excluded: 0, queued: 0 };
  const total = Object.values(pages).reduce((sum, count) => sum + count) - pages.excluded;
  const focused = document.activeElement;
  document.title = `${hasEnded(job) ? "" : `${state}: `}${job.title} · Longinus`;
  say("title", job.title);
  fill("when", [job.id, view.earlier, view.later], () => [
    `Started ${dated(job.created)}`,
    ...[
      ["The run before", view.earlier],
      ["The run after", view.later],
    ].flatMap(([words, id]) => (id ? [" · ", element("a", { href: `#${id}` }, words)] : [])),
  ]);
  say("headline", headline(job, view));
  say("state", state);
  $("state").className = `badge ${tone === "good" && view.near.length && !placesNow(view) ? "warn" : tone}`;
  say("verdict", verdict(job, view));
  $("verdict").ariaLive = hasEnded(job) ? null : "off"; // or a screen reader would count along
  say("spread", bySite(job, view));
  say("asked", optionsInWords(watched.order.options ?? {}));
  say("since", since(job, view));
  fill("notes", [job.id, job.state, job.error, job.warnings, view.near, view.notes], () => notes(job, view));
  Object.assign($("progress"), { max: total || 1, value: total - pages.queued });
  $("progress").hidden = $("cancel").hidden = hasEnded(job);
  $("again").hidden = $("forget").hidden = !hasEnded(job);
  $("change").hidden = job.kind !== "hunt";
  const stopped = job.state === "cancelled" || pages.queued > 0;
  $("resume").hidden = !hasEnded(job) || job.summary.complete || !(stopped || job.state === "failed" || view.retries);
  $("resume").textContent =
    { cancelled: "Go on", failed: "Try again" }[job.state] ??
    (stopped ? "Read the rest" : "Try the failed pages again");
  $("resume").className = stopped ? "main" : "";
  $("what").textContent = view.places ? "Download places" : "Download items";
  $("by-site").hidden = $("site-report").hidden = siteCount(view) < 2;
  $("report").href = `jobs/${job.id}/report`;
  $("site-report").href = `jobs/${job.id}/report?by=site`;
  $("downloads").hidden = $("results").hidden = !total && !view.gaps;
  if (focused.hidden) [$("cancel"), $("resume"), $("again")].find((each) => !each.hidden).focus();
}

async function watch(id, tab) {
  if (id !== watched.id) watched = { id };
  const mine = watched;
  const job = await get(`jobs/${id}`);
  const seen = `${job.state} ${job.results}`;
  if (seen !== mine.seen || !hasEnded(job)) {
    mine.seen = seen; // a tick made meanwhile clears it again
    try {
      mine.view = await get(`jobs/${id}/overview`).catch((error) =>
        error.status === 409 ? NO_VIEW : Promise.reject(error),
      );
      if (job.state !== mine.job?.state) mine.order = await get(`jobs/${id}/order`);
    } catch (error) {
      mine.seen = "";
      throw error;
    }
  }
  if (mine !== watched) return;
  mine.job = job;
  showHunt();
  if ($("results").hidden) return;
  showTabs(job, mine.view, tab);
  await followRows(job);
}

const resume = (options) => ask(`jobs/${watched.id}/resume`, "POST", { options });

// `parts` has the keywords that take the place of some.
async function huntWith(options, parts) {
  const order = { ...watched.order, options: { ...watched.order.options, ...options } };
  if (parts) order.keywords = order.keywords.flatMap((each) => (Object.hasOwn(parts, each) ? parts[each] : each));
  await goTo(await get("jobs", "POST", order, { "Idempotency-Key": watched.id }));
}

// A link cannot carry the token, nor tell what went wrong.
async function download(path) {
  const reply = await ask(`jobs/${watched.id}/${path}`);
  const href = URL.createObjectURL(await reply.blob());
  element("a", { href, download: decodeURIComponent(reply.headers.get("Content-Disposition").split("''")[1]) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const byPassage = () => (watched.view.places ? "&by=passage" : "");
const ACTIONS = {
  cancel: () => ask(`jobs/${watched.id}`, "DELETE"),
  resume: () =>
    resume(
      watched.job.state === "done" && watched.job.summary.pages.queued && watched.order.options?.max_pages_per_seed
        ? { max_pages_per_seed: NO_LIMIT }
        : {},
    ),
  again: async () => goTo(await get(`jobs/${watched.id}/again`, "POST")),
  change: () => editOrder(watched.order),
  forget: () => $("sure").showModal(),
  really: async () => (await ask(`jobs/${watched.id}/forget`, "POST"), (location.hash = "")),
  xlsx: () => download(`results?format=xlsx${byPassage()}`),
  csv: () => download(`results?format=csv${byPassage()}`),
  "sites-xlsx": () => download("results?format=xlsx&by=site"),
  "sites-csv": () => download("results?format=csv&by=site"),
  "save-report": () => download("report"),
};
for (const [id, action] of Object.entries(ACTIONS)) $(id).onclick = () => void attempt($(id), "trouble", action);

// The tab is opened before the wait, or it would count as a pop-up.
$("report").onclick = $("site-report").onclick = (event) => {
  if (!token) return;
  event.preventDefault();
  attempt(event.target, "trouble", async () => {
    const tab = window.open();
    try {
      tab.location = URL.createObjectURL(await (await ask(event.target.href)).blob());
    } catch (error) {
      tab?.close();
      throw error;
    }
  });
};
