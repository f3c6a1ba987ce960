// Which rows are shown, and how they follow the server without moving under their reader.

const FURTHEST = 2000; // how many new rows may come before the reader's place, and it is still kept
const UNDER_WAY = "under way";

let listing = null; // the rows that are shown: of which `job`, `tab` and `site`, and after which row the `next` come
let ticksSent = 0; // rises as a tick of this page sets out, and again as it is answered

function showTabs(job, view, wanted, site) {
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
  if (listing?.job !== job.id || listing.tab !== tab || listing.site !== site) {
    listing = { job: job.id, tab, site };
    $("find").value = "";
    $("one-site").hidden = true;
    say("row-trouble", "");
    if ($("results").getBoundingClientRect().top < 0) $("results").scrollIntoView();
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

async function showSite() {
  const [site] = (await get(`jobs/${listing.job}/sites?after=${listing.site - 1}`)).rows;
  const all = element("a", { href: `#${listing.job}/places` }, "Show those of all sites");
  $("one-site").replaceChildren(`Only the places of ${site?.name ?? "one site"}. `, all);
  $("one-site").hidden = false;
}

const shownRows = () => [...$("rows").children];
const keyOf = (row) => row.id ?? (listing.tab === "gaps" ? row.url : row.number);

// The rows that the reader has before their eyes, once they have scrolled into the list.
function rowsInView() {
  if ($("rows").getBoundingClientRect().top >= 0) return [];
  return shownRows().filter((each) => {
    const { top, bottom } = each.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  });
}

function keepingPlace(change) {
  const tops = rowsInView().map((each) => [each.key, each.getBoundingClientRect().top]);
  change();
  const now = new Map(tops.length ? shownRows().map((each) => [each.key, each]) : []);
  const [key, top] = tops.find(([each]) => now.has(each)) ?? [];
  const moved = key === undefined ? 0 : now.get(key).getBoundingClientRect().top - top;
  if (moved) scrollBy(0, moved);
}

function filterNow() {
  const filter = { find: $("find").value.trim(), show: $("show").value, site: listing.site };
  return new URLSearchParams(Object.entries(filter).filter(([, value]) => value)).toString();
}

// Asks for parts until the rows are `enough`. Gives null if another request has been made meanwhile.
async function fetchRows(after, enough = () => true) {
  const mine = listing;
  const request = (mine.request = {});
  const all = { rows: [], next: after, filter: filterNow() };
  do {
    const part = await get(`jobs/${mine.job}/${mine.tab}?after=${all.next}&${all.filter}`);
    if (mine !== listing || mine.request !== request) return null;
    Object.assign(all, part, { rows: [...all.rows, ...part.rows] });
  } while (all.next !== null && !enough(all.rows));
  return all;
}

// A row that says the same as before keeps its element, and with that its focus and what was opened in it.
function elementsFor(rows, before = []) {
  const known = new Map(before.map((each) => [each.says, each]));
  return rows.map((row) => {
    const says = JSON.stringify({ ...row, number: row.id ? 0 : row.number, status: 0, tick: 0 });
    return known.get(says) ?? Object.assign(TABS[listing.tab].make(row), { key: keyOf(row), says });
  });
}

function showEnd({ next, more, filter }) {
  const [shown, show] = [$("rows").children.length, $("show").value];
  const found = watched.view.places && (placesNow(watched.view) || watched.view.places.gone);
  const none = hasEnded(watched.job) ? (found && NOTHING[show]) || "There is nothing to list." : "Nothing so far.";
  const nothing = $("find").value.trim() ? "No row has that." : none;
  Object.assign(listing, { next, filter });
  say("about", TABS[listing.tab].about ?? ABOUT[show] ?? "");
  $("more").hidden = next === null;
  say("shown", !shown ? nothing : next === null ? "" : `${figure(shown)} shown, ${figure(more)} more`);
}

// Puts these elements in place of the rows, and moves none that is already where it belongs.
function showRows(wanted) {
  const [kept, focused] = [new Set(wanted), document.activeElement.id];
  for (const each of shownRows()) if (!kept.has(each)) each.remove();
  let next = $("rows").firstElementChild;
  for (const each of wanted) {
    if (each === next) next = next.nextElementSibling;
    else $("rows").insertBefore(each, next);
  }
  if (document.activeElement === document.body) $(focused)?.focus({ preventScroll: true });
}

// A row that was ticked while it was shown stays where it is, though the filter no longer gives it.
function withTicked(now, before) {
  const keys = new Set(now.map((each) => each.key));
  const below = new Map(); // by the key of the row above them
  let above = null;
  for (const each of before) {
    if (keys.has(each.key)) above = each.key;
    else if (each.wasTicked) below.set(above, [...(below.get(above) ?? []), each]);
  }
  return [...(below.get(null) ?? []), ...now.flatMap((each) => [each, ...(below.get(each.key) ?? [])])];
}

// Under the same filter, it gives as many rows as are shown and `more`, and those that are in view.
async function loadRows(more = 0) {
  const isSame = listing.filter === filterNow();
  const unticked = (rows) => (isSame ? rows.filter((each) => !each.wasTicked) : []);
  const [wanted, last] = [unticked(shownRows()).length + more, unticked(rowsInView()).at(-1)?.key];
  const reaches = (rows) => last === undefined || rows.length > wanted + FURTHEST || rows.map(keyOf).includes(last);
  const part = await fetchRows(0, (rows) => rows.length >= wanted && reaches(rows));
  if (!part) return false;
  const before = isSame ? shownRows() : [];
  keepingPlace(() => (showRows(withTicked(elementsFor(part.rows, before), before)), showEnd(part)));
  listing.isLong &&= isSame;
  return true;
}

async function loadMore() {
  const last = shownRows().at(-1)?.key;
  listing.isLong = true;
  // The rows are numbered anew while a hunt runs, so then those that are shown are asked for again.
  if (listing.stage === UNDER_WAY || listing.filter !== filterNow()) await loadRows(1);
  else {
    const part = await fetchRows(listing.next);
    if (!part) return;
    $("rows").append(...elementsFor(part.rows));
    showEnd(part);
  }
  const first = shownRows().find((each) => each.key === last)?.nextElementSibling;
  first?.querySelector("input, a[href]")?.focus();
}

// An answer that crosses a tick of this page may be older than that tick, and is dropped.
async function followTicks(job) {
  const [mine, sent] = [listing, ticksSent];
  if (mine.tab !== "places" || mine.ticked === job.ticked) return;
  const ticks = await get(`jobs/${job.id}/ticks`);
  if (mine !== listing || sent !== ticksSent) return;
  shownRows().forEach((each) => each.setTick(ticks[each.key] ?? "open"));
  mine.ticked = job.ticked;
}

// While a hunt runs, its rows follow it, but not from under a user who is working in them.
async function followRows(job) {
  const mine = listing;
  const stage = hasEnded(job) ? `${job.state} ${job.results}` : UNDER_WAY;
  const counts = Object.values(TABS).map((tab) => tab.count(watched.view));
  const results = [job.results, job.ticked, pagesRead(job), ...counts].join();
  if (mine.stage) await followTicks(job);
  else if (mine.site) await showSite();
  const inUse = mine.isLong || $("rows").contains(document.activeElement);
  if (mine.stage === stage && (mine.results === results || inUse)) return;
  if (await loadRows()) Object.assign(mine, { stage, results });
}

let typing = 0;
const reload = () => loadRows().catch((error) => say("shown", plain(error.message)));
$("find").oninput = () => (clearTimeout(typing), (typing = setTimeout(reload, 200)));
$("show").onchange = reload;
$("more").onclick = () => attempt($("more"), "row-trouble", loadMore);
