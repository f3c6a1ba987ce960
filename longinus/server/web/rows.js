// The rows of the lists under a hunt's answer: its places, its sites, and what it did not read.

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
  new: "New since last time",
  ticked: "Ticked last time, but still there",
  first_seen: "On pages not read before",
  done: "Done",
  kept: "Can stay",
  gone: "Gone since last time",
  unchecked: "Not checked this time",
};
const ABOUT = {
  unchecked:
    "These were there last time, on pages that this run could not read in full. Look at each, and tick it if it is gone.",
  kept: "These stay off the list in later runs too, as long as their wording and their pages are the same.",
};
const NOTHING = { open: "Nothing is left to do here.", gone: "No place has gone since last time." };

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
    const mine = listing;
    ticksSent += 1;
    try {
      await ask(`jobs/${mine.job}/places/${place.id}`, "PUT", { status, was: place.tick });
      made.setTick(status);
    } finally {
      ticksSent += 1;
      mine.ticked = undefined; // so that the ticks are asked for again
      show();
    }
  };
  const tick = element("input", { type: "checkbox", id: `tick-${place.id}`, title: "Done", ariaLabel: "Done" });
  tick.setAttribute("aria-describedby", text.id);
  tick.onchange = () => attempt(tick, "row-trouble", () => mark(tick.checked ? "done" : "open"));
  const keep = button("", "row-trouble", () => mark(place.tick === "kept" ? "open" : "kept"));
  const others = place.others.map((url) => element("li", {}, outward(url)));
  const lost = place.gone_from;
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
    soft(place.url, place.how, isThere && keep),
    lost.length &&
      soft(element("span", {}, "Now gone from ", outward(lost[0])), ...lost.slice(1).map((url) => outward(url))),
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
              button("Download a list of every page", "row-trouble", () => handOut("pages", "xlsx")),
            ),
        ),
      ),
  );
  function show() {
    made.className = place.fate === "gone" ? "gone" : place.tick;
    tick.checked = place.tick === "done";
    keep.textContent = place.tick === "kept" ? "Put back on the list" : "This can stay";
  }
  made.setTick = (now) => {
    if (now === place.tick) return;
    [place.tick, made.wasTicked] = [now, true];
    show();
  };
  if (place.fate !== "gone") made.prepend(tick);
  show();
  return made;
}

function siteRow(site) {
  const [words, tone] = { found: ["Found", "news"], none: ["Not there", "good"], unknown: ["Not known", "warn"] }[
    site.answer
  ];
  const counts = Object.entries(site.found).map(([keyword, pages]) => `“${keyword}” on ${counted(pages, "page")}`);
  const href = `#${listing.job}/places/${site.number}`;
  const places = site.answer === "found" && element("a", { href }, "Show the places");
  return row(
    element("p", { className: "head" }, outward(site.url ?? "", site.name, "name"), badge(words, tone)),
    site.quote && element("p", { dir: "auto" }, outward(site.found_at, `“${site.quote}”`, "quote")),
    counts.length &&
      element("p", { className: "soft" }, counts.slice(0, 10).join(", ") + (counts.length > 10 ? ", …" : "")),
    soft(site.url !== site.name && site.url, site.pages && `${counted(site.pages, "page")} read`, site.why, places),
  );
}

function gapRow(page) {
  return row(
    element("p", {}, outward(page.url, page.url, "name")),
    element("p", {}, page.why),
    soft(page.detail, page.parent && element("span", {}, "linked from ", outward(page.parent))),
  );
}

// The examples are no links, since some of them act.
function omittedRow(entry) {
  const canRead = entry.options && hasEnded(watched.job) && watched.job.kind === "hunt";
  return row(
    element("p", { className: "name" }, entry.words),
    soft(
      `such as ${entry.example}`,
      canRead && button("Hunt again with these", "row-trouble", () => huntWith(entry.options)),
    ),
  );
}

function itemRow(item) {
  return row(
    element("p", {}, Object.values(item.fields).flat().filter(Boolean).join(" · ").slice(0, 500)),
    soft(outward(item.url)),
  );
}
