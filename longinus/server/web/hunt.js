// One hunt: its answer, what can be done next, and its downloads.

// Of a damaged save.
const NO_VIEW = {
  verdict: "Its results cannot be read.",
  spread: "",
  since: "",
  places: { open: 0, done: 0, kept: 0 },
  sites: { found: 0, none: 0, unknown: 0 },
  near: [],
  notes: [],
};
let watched = { id: "" }; // with its `job`, its `order`, and the `view` that the server has of its results

function stateOf(job) {
  const limited = job.summary?.pages.queued ? "Stopped at its limit" : "Not complete";
  const done = job.summary?.complete ? ["Complete", job.summary.near.length ? "warn" : "good"] : [limited, "warn"];
  if (job.state === "done") return job.rechecks && job.summary.complete ? ["Checked", "news"] : done;
  const words = { queued: "Waiting", running: "Running", failed: "Failed", cancelled: "Stopped" };
  return [words[job.state], hasEnded(job) ? "warn" : ""];
}

// Whether an empty list of places may still not mean that the words are nowhere.
const isInDoubt = (view) => Boolean(view.places?.unchecked || view.sites.unknown);

function headline(job, view) {
  const sofar = hasEnded(job) ? "" : " so far";
  if (!view.places) return counted(view.items, "item") + sofar;
  const [all, open] = [placesNow(view), view.places.open];
  if (all)
    return open < all
      ? `${figure(open)} of ${counted(all, "place")} left`
      : counted(all, "place") + (job.earlier && !sofar ? " left" : sofar);
  if (!sofar && view.near.length) return "No hit, but a near miss";
  if (job.summary?.complete && !isInDoubt(view))
    return job.rechecks ? "All are mended" : view.places.gone ? "Nothing is left" : "Not found";
  return sofar ? "Nothing so far" : pagesRead(job) ? "Not found in what was read" : "No page was read";
}

function notes(job, view) {
  const note = (text, offer, action) =>
    element("li", {}, text, ...(offer ? [" ", button(offer, "trouble", action)] : []));
  const refused =
    hasEnded(job) && siteCount(view) === 1 && watched.order.options?.robots !== false && job.summary.reasons.robots;
  return [
    job.error && note(plain(job.error)),
    ...(hasEnded(job) ? [...view.near, ...view.notes] : []).map(({ words, example, options, keywords }) =>
      note(`${words}, at ${example}.`, (options || keywords) && "Hunt for that too", () =>
        huntWith(options, keywords ?? {}),
      ),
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
  const isAnswered =
    job.state === "done" && !job.rechecks && watched.order.options?.max_hits_per_seed && !isInDoubt(view);
  const [state, tone = ""] = isAnswered && !job.summary.complete ? ["Answered", "news"] : stateOf(job);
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
  $("state").className = `badge ${tone === "good" && isInDoubt(view) ? "warn" : tone}`;
  say("verdict", view.verdict);
  $("verdict").ariaLive = hasEnded(job) ? null : "off"; // or a screen reader would count along
  say("spread", view.spread);
  say("asked", optionsInWords(watched.order.options ?? {}));
  say("since", view.since);
  fill("notes", [job.id, job.state, job.error, job.warnings, view.near, view.notes], () => notes(job, view));
  Object.assign($("progress"), { max: total || 1, value: total - pages.queued });
  $("progress").hidden = $("cancel").hidden = hasEnded(job);
  $("again").hidden = $("forget").hidden = !hasEnded(job);
  $("recheck").hidden = !hasEnded(job) || !view.places || !(placesNow(view) || view.places.unchecked);
  $("change").hidden = job.kind !== "hunt";
  const stopped = job.state === "cancelled" || pages.queued > 0;
  $("resume").hidden = !hasEnded(job) || job.summary.complete || !(stopped || job.state === "failed" || view.retries);
  $("resume").textContent =
    { cancelled: "Go on", failed: "Try again" }[job.state] ??
    (stopped ? "Read the rest" : "Try the failed pages again");
  $("resume").className = stopped && !isAnswered ? "main" : "";
  $("what").textContent = view.places ? "Download places" : "Download items";
  $("by-site").hidden = $("site-report").hidden = siteCount(view) < 2;
  $("report").href = `jobs/${job.id}/${fileOf("places", "html")}`;
  $("best-report").href = `jobs/${job.id}/${fileOf("places", "html", { sort: "relevance" })}`;
  $("for-hunts").hidden = job.kind !== "hunt";
  $("site-report").href = `jobs/${job.id}/${fileOf("sites", "html")}`;
  $("downloads").hidden = $("extras").hidden = $("results").hidden = !total && !view.gaps;
  if (focused.hidden)
    [$("cancel"), $("resume"), $("again")].find((each) => !each.hidden).focus({ preventScroll: true });
}

async function watch(id, tab, site) {
  if (id !== watched.id) watched = { id };
  const mine = watched;
  const job = await get(`jobs/${id}`);
  const seen = `${job.state} ${job.results} ${job.ticked}`;
  if (seen !== mine.seen || !hasEnded(job)) {
    mine.seen = seen;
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
  keepingPlace(showHunt);
  if ($("results").hidden) return;
  showTabs(job, mine.view, tab, site);
  await followRows(job);
}

const resume = (options) => ask(`jobs/${watched.id}/resume`, "POST", { options });

// `parts` has the keywords that take the place of some keywords or queries.
async function huntWith(options, parts = {}) {
  const order = { ...watched.order, options: { ...watched.order.options, ...options } };
  const stays = (each) => !Object.hasOwn(parts, each) && !options?.phone?.includes(each);
  if (options?.phone) order.options.phone = [...(watched.order.options?.phone ?? []), ...options.phone];
  order.keywords = [...(order.keywords ?? []).filter(stays), ...Object.values(parts).flat()];
  order.options.query &&= order.options.query.filter(stays);
  await goTo(await sendOrder(order, watched.id));
}

// A link cannot carry the token, nor tell what went wrong.
async function download(path) {
  const slow = setTimeout(() => ($("preparing").hidden = false), 500);
  const reply = await ask(`jobs/${watched.id}/${path}`).finally(() => {
    clearTimeout(slow);
    $("preparing").hidden = true;
  });
  const href = URL.createObjectURL(await reply.blob());
  element("a", { href, download: decodeURIComponent(reply.headers.get("Content-Disposition").split("''")[1]) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// A hunt's files come in the page's own words. A scrape has only those that programs get.
function fileOf(rows, format, more = {}) {
  if (!watched.view.places) return format === "html" ? "report" : `results?format=${format}`;
  return `handout?${new URLSearchParams({ rows, format, ...more, asked: $("asked").textContent })}`;
}

const handOut = (rows, format) => download(fileOf(rows, format));

// The server lifts the limits of a whole hunt by itself.
function liftedLimits() {
  const { job, order } = watched;
  const limits = ["max_pages_per_seed", "max_hits_per_seed"].filter((name) => order.options?.[name]);
  const hasMet = job.state === "done" && job.summary.pages.queued;
  return Object.fromEntries(hasMet ? limits.map((name) => [name, NO_LIMIT]) : []);
}

const ACTIONS = {
  cancel: () => ask(`jobs/${watched.id}`, "DELETE"),
  resume: () => resume(liftedLimits()),
  again: async () => goTo(await get(`jobs/${watched.id}/again`, "POST")),
  recheck: async () => goTo(await get(`jobs/${watched.id}/recheck`, "POST")),
  change: () => editOrder(watched.order),
  forget: () => $("sure").showModal(),
  really: async () => (await ask(`jobs/${watched.id}/forget`, "POST"), (location.hash = "")),
  xlsx: () => handOut("places", "xlsx"),
  csv: () => handOut("places", "csv"),
  "sites-xlsx": () => handOut("sites", "xlsx"),
  "sites-csv": () => handOut("sites", "csv"),
  sarif: () => download("results?format=sarif"),
  junit: () => download("results?format=junit"),
  "save-report": () => handOut("places", "html"),
};
for (const [id, action] of Object.entries(ACTIONS)) $(id).onclick = () => void attempt($(id), "trouble", action);

$("why").onsubmit = (event) => {
  event.preventDefault();
  attempt($("explain"), "because", async () => {
    const { answer } = await get(`jobs/${watched.id}/why?${new URLSearchParams({ url: $("address").value })}`);
    say("because", answer);
  });
};

// The tab is opened before the wait, or it would count as a pop-up.
$("report").onclick =
  $("site-report").onclick =
  $("best-report").onclick =
    (event) => {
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
