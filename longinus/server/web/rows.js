// The lists under a hunt's answer: its places, its sites, and what it did not read.

const soft = (...parts) =>
  element("p", { className: "soft" }, ...parts.filter(Boolean).flatMap((part, at) => (at ? [" · ", part] : [part])));
const row = (...parts) => element("li", {}, element("div", {}, ...parts));

// For each tab: its label, what it counts, how it shows a row, and the kinds of row to choose from.
const TABS = {
  places: { label: "Places", count: (view) => view.places && placesNow(view), make: placeRow, kinds: placeKinds },
  items: { label: "Items", count: (view) => view.items, make: itemRow },
  sites: {
    label: "Sites",
    count: (view) => (siteCount(view) > 1 ? siteCount(view) : null),
    make: siteRow,
    kinds: ({ sites }) => ({
      "": "All sites",
      found: `Found (${figure(sites.found)})`,
      none: `Not there (${figure(sites.none)})`,
      unknown: `Not known (${figure(sites.unknown)})`,
    }),
  },
  gaps: {
    label: "Not read",
    count: (view) => view.gaps || null,
    make: gapRow,
    about: "These pages may have your words too. Open them yourself to be sure.",
  },
  omitted: {
    label: "Left out",
    count: (view) => view.left_out || null,
    make: omittedRow,
    about: "These were left out on purpose, and do not make a hunt incomplete.",
  },
};
const STATUSES = {
  open: "To do",
  done: "Done",
  kept: "Can stay",
  gone: "Gone since last time",
  unchecked: "Not checked this time",
};
const ABOUT = {
  unchecked:
    "These were there last time, on pages that this run could not read, or found no link to. Look at each, and tick it if it is gone.",
  kept: "These stay off the list in later runs too, as long as their wording is the same.",
};
const NOTHING = { open: "Nothing is left to do here.", gone: "No place has gone since last time." };

let listing = null; // the rows that are shown: of which `job` and `tab`, and after which row the `next` ones come

const placesNow = ({ places }) => places.open + places.done + places.kept;
const siteCount = ({ sites }) => sites.found + sites.none + sites.unknown;

function placeKinds({ places }) {
  const kinds = Object.entries(STATUSES).filter(
    ([status]) => status === "open" || places[status] || status === $("show").value,
  );
  return Object.fromEntries(kinds.map(([status, words]) => [status, `${words} (${figure(places[status])})`]));
}

function placeRow(place) {
  const isThere = place.fate === "there";
  const text = element(
    "p",
    { className: "passage", dir: "auto", id: `text-${place.id}` },
    ...place.pieces.map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece)),
  );
  const mark = async (status) => {
    try {
      await ask(`jobs/${listing.job}/places/${place.id}`, "PUT", { status });
      place.status = status;
      watched.seen = "";
    } finally {
      show();
    }
  };
  const tick = element("input", { type: "checkbox", id: `tick-${place.id}`, title: "Done", ariaLabel: "Done" });
  tick.setAttribute("aria-describedby", text.id);
  tick.onchange = () => attempt(tick, "trouble", () => mark(tick.checked ? "done" : "open"));
  const keep = button("", "trouble", () => mark(place.status === "kept" ? "open" : "kept"));
  const others = place.others.map((url) => element("li", {}, outward(url)));
  const rest = place.pages - 1 - others.length;
  const made = row(
    element(
      "p",
      { className: "head" },
      outward(place.link, place.title || place.url, "name"),
      place.site_wide && badge("Site-wide"),
      place.news === "new" && badge("New", "news"),
      place.news === "ticked" && badge("Ticked last time, but still there", "warn"),
      place.ocr && badge("In a picture"),
      place.offsite && badge("On another site", "warn"),
    ),
    text,
    soft(
      place.url,
      place.where,
      place.after.length && `To see it, press ${place.after.map((label) => `“${label}”`).join(", then ")}`,
      isThere && keep,
    ),
    others.length &&
      element(
        "details",
        {},
        element("summary", {}, `Also on ${counted(place.pages - 1, "other page")}`),
        element(
          "ul",
          {},
          ...others,
          rest > 0 &&
            element(
              "li",
              {},
              `and ${figure(rest)} more. `,
              button("Download a list of every page", "trouble", () => download("results?format=xlsx")),
            ),
        ),
      ),
  );
  function show() {
    made.className = place.status;
    tick.checked = ["done", "gone"].includes(place.status);
    keep.textContent = place.status === "kept" ? "Put back on the list" : "This can stay";
  }
  if (place.fate !== "gone") made.prepend(tick);
  show();
  return made;
}

function siteRow(site) {
  const [words, tone] = { found: ["Found", "news"], none: ["Not there", "good"], unknown: ["Not known", "warn"] }[
    site.answer
  ];
  const counts = Object.entries(site.found).map(([keyword, pages]) => `“${keyword}” on ${counted(pages, "page")}`);
  const places =
    site.answer === "found" &&
    button("Show the places", "trouble", () => {
      watched.find = new URL(site.url).hostname.replace(/^www\./, "");
      location.hash = `${listing.job}/places`;
    });
  return row(
    element("p", { className: "head" }, outward(site.url ?? "", site.name, "name"), badge(words, tone)),
    counts.length && element("p", {}, counts.slice(0, 10).join(", ") + (counts.length > 10 ? ", …" : "")),
    soft(
      site.url !== site.name && site.url,
      site.pages && `${counted(site.pages, "page")} read`,
      site.why && plain(site.why),
      places,
    ),
  );
}

function gapRow(page) {
  return row(
    element("p", {}, outward(page.url, page.url, "name")),
    element("p", {}, page.why),
    soft(page.detail && plain(page.detail), page.parent && element("span", {}, "linked from ", outward(page.parent))),
  );
}

// The examples are no links, since some of them act.
function omittedRow(entry) {
  const canRead = entry.options && hasEnded(watched.job) && watched.job.kind === "hunt";
  return row(
    element("p", { className: "name" }, entry.words),
    soft(
      `such as ${entry.example}`,
      canRead && button("Hunt again with these", "trouble", () => huntWith(entry.options)),
    ),
  );
}

function itemRow(item) {
  return row(
    element("p", {}, Object.values(item.fields).flat().filter(Boolean).join(" · ").slice(0, 500)),
    soft(outward(item.url)),
  );
}

function showTabs(job, view, wanted) {
  const tabs = Object.entries(TABS)
    .map(([name, tab]) => [name, tab.label, tab.count(view)])
    .filter(([, , count]) => count !== null);
  const names = tabs.map(([name]) => name);
  const tab = [wanted, "sites", !pagesRead(job) && hasEnded(job) && "gaps", names[0]].find((name) =>
    names.includes(name),
  );
  fill("tabs", [job.id, names], () =>
    names.map((name) => element("a", { id: `tab-${name}`, href: `#${job.id}/${name}` })),
  );
  for (const [name, label, count] of tabs) {
    Object.assign($(`tab-${name}`), {
      textContent: `${label} (${figure(count)})`,
      ariaCurrent: name === tab ? "page" : null,
    });
  }
  if (listing?.job !== job.id || listing.tab !== tab) {
    listing = { job: job.id, tab };
    [$("find").value, watched.find] = [watched.find ?? "", ""];
    $("show").replaceChildren();
    $("rows").replaceChildren();
  }
  // Its options are changed in place, since a list that is made anew closes under the user's hand.
  const kinds = Object.entries(TABS[tab].kinds?.(view) ?? {});
  const chosen = $("show").value;
  if ([...$("show").options].map((option) => option.value).join() !== kinds.map(([value]) => value).join()) {
    $("show").replaceChildren(...kinds.map(([value]) => element("option", { value, selected: value === chosen })));
  }
  kinds.forEach(([, words], at) => ($("show").options[at].textContent = words));
  $("show").hidden = kinds.length < 2;
}

// Without `more`, from the first row. An answer to an older request is dropped.
async function loadRows(more = false) {
  const mine = listing;
  const request = (mine.request = {});
  const [find, show] = [$("find").value.trim(), $("show").value];
  const asked = new URLSearchParams({ find, after: more ? mine.next : 0, ...(show && { show }) });
  const part = await get(`jobs/${mine.job}/${mine.tab}?${asked}`);
  if (mine !== listing || mine.request !== request) return;
  const made = part.rows.map(TABS[mine.tab].make);
  more ? $("rows").append(...made) : $("rows").replaceChildren(...made);
  Object.assign(mine, { next: part.next, isLong: more });
  if (more) made[0]?.querySelector("input, a[href]")?.focus();
  const shown = $("rows").children.length;
  const found = watched.view.places && (placesNow(watched.view) || watched.view.places.gone);
  const nothing = find
    ? "No row has that."
    : !hasEnded(watched.job)
      ? "Nothing so far."
      : (found && NOTHING[show]) || "There is nothing to list.";
  say("about", TABS[mine.tab].about ?? ABOUT[show] ?? "");
  $("more").hidden = part.next === null;
  say("shown", !shown ? nothing : part.next === null ? "" : `${figure(shown)} shown, ${figure(part.more)} more`);
}

// While a hunt runs, its rows follow it, but not from under a user who is working in them.
async function followRows(job) {
  const stage = hasEnded(job) ? `${job.state} ${job.results}` : "under way";
  const results = [job.results, pagesRead(job), ...Object.values(TABS).map((tab) => tab.count(watched.view))].join();
  const inUse = listing.isLong || $("rows").contains(document.activeElement);
  if (listing.stage === stage && (listing.results === results || inUse)) return;
  const [mine, focused] = [listing, document.activeElement.id];
  await loadRows();
  Object.assign(mine, { stage, results });
  if (document.activeElement === document.body) $(focused)?.focus({ preventScroll: true });
}

let typing = 0;
const reload = () => loadRows().catch((error) => say("shown", plain(error.message)));
$("find").oninput = () => (clearTimeout(typing), (typing = setTimeout(reload, 200)));
$("show").onchange = reload;
$("more").onclick = () => attempt($("more"), "trouble", () => loadRows(true));
