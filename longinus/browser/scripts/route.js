// Keeps a document from one page of its site to the next, and leads its router there as a reader would.

import { isAllEarlier, markEarlier } from "./earlier.js";
import { attributesOf, dispatch, navigation, select } from "./natives.js";
import { beginPage, phase } from "./phase.js";
import { listen } from "./realm.js";
import { allRoots } from "./roots.js";
import { observer } from "./text.js";
import { endSeries, SLOW_MS, stopTime, timers } from "./timers.js";

const DOES_MORE = /^(download|onclick)$|method|confirm|remote|post|put|patch|delete/;
const pressed = new Map(); // each control, with its sort
const lasting = new Set(); // the sorts of those that no route has taken away

// One that has gone by a press may have changed anything. To keep it would keep all that went with it in memory.
function forgetGone() {
  for (const [element, sort] of pressed) if (!element.isConnected) (lasting.add(sort), pressed.delete(element));
}

export function notePressed(element, option) {
  forgetGone();
  pressed.set(element, `${element.localName}.${element.getAttribute("class") ?? ""} ${option ?? ""}`);
}

const isPlain = (link) =>
  link.origin === location.origin &&
  ["", "_self"].includes(link.target) &&
  ![...attributesOf(link)].some(({ name }) => DOES_MORE.test(name));
const links = () => allRoots().flatMap((root) => [...select(root, "a[href]")]);

// Its timers stand still until the next page. Gives the addresses that it has links to.
export function park() {
  phase.halted = true;
  stopTime(false);
  forgetGone();
  return window === top ? [...new Set(links().map((link) => String(link.href)))] : [];
}

export function turnPage(storage) {
  const roots = allRoots();
  for (const [id, timer] of timers) if (timer.ofPress || (!timer.repeats && timer.delay >= SLOW_MS)) timers.delete(id);
  for (const root of roots) {
    for (const element of select(root, "[data-longinus-before], [data-longinus-after]"))
      for (const side of ["before", "after"]) element.removeAttribute(`data-longinus-${side}`);
  }
  observer.takeRecords();
  markEarlier(roots);
  endSeries();
  beginPage();
  stopTime(false);
  if (window !== top) return;
  restore(localStorage, storage.local);
  restore(sessionStorage, storage.session);
  if (scrollY) scrollTo({ top: 0, behavior: "instant" });
}

function restore(storage, items = {}) {
  for (const key of Object.keys(storage)) if (!(key in items)) storage.removeItem(key);
  for (const [key, value] of Object.entries(items)) if (storage.getItem(key) !== value) storage.setItem(key, value);
}

// False if the click is left to the browser, which would load the page.
function click(link) {
  let isTaken = true;
  const last = (event) => {
    const staysInDocument = link.hash && link.pathname + link.search === location.pathname + location.search;
    isTaken = event.defaultPrevented || !!staysInDocument || phase.routesItself;
    if (!isTaken) event.preventDefault();
  };
  const listening = new AbortController();
  listen(window, "click", last, { signal: listening.signal });
  dispatch(link, new PointerEvent("click", { bubbles: true, cancelable: true, composed: true, view: window, detail: 1 }));
  listening.abort();
  return isTaken;
}

function clickNewLink(href) {
  const link = Object.assign(document.createElement("a"), { href });
  document.body.append(link);
  const isTaken = click(link);
  link.remove();
  return isTaken;
}

// Many hosts send /page on to /page/, where a router stays at the address of its link. So we add the slash, before the
// page asks for anything by a relative address.
const withoutSlash = (href) => href.replace(/\/$/, "");
let goal = null;
function addSlash() {
  if (location.href !== goal && location.href === withoutSlash(goal)) History.prototype.replaceState.call(history, history.state, "", goal);
}

// Gives the way that it tried last, and whether the page has taken that up.
export function follow(url, ways) {
  const { href } = new URL(url);
  goal = href;
  navigation?.addEventListener("currententrychange", addSlash);
  const linkTo = (address) => links().find((each) => each.href === address && isPlain(each));
  const link = ways.includes("link") && (linkTo(href) ?? linkTo(withoutSlash(href)));
  if (link) return { way: "link", isTaken: click(link) };
  const isTaken = ways.includes("new link") && clickNewLink(href);
  if (isTaken || !ways.includes("history")) return { way: "new link", isTaken };
  History.prototype.pushState.call(history, null, "", href);
  dispatch(window, new PopStateEvent("popstate", { state: null }));
  return { way: "history", isTaken: true };
}

// A router tells screen readers the new page's name, which a load would not show twice.
function dropAnnouncement(roots) {
  const names = [document.title, select(document, "h1")[0]?.textContent].filter(Boolean);
  for (const region of roots.flatMap((root) => [...select(root, "[aria-live]")])) {
    const isAnnouncement = names.some((name) => region.textContent.includes(name)) && region.offsetWidth <= 1;
    if (isAnnouncement && region.firstChild.nodeType === 3 && !region.firstChild.nextSibling) region.firstChild.data = "";
  }
  observer.takeRecords();
}

// Null unless the document has the page's address, and new text.
export function arrival(url) {
  const roots = allRoots();
  if (location.href !== new URL(url).href || roots.every((root) => isAllEarlier(root.body ?? root))) return null;
  dropAnnouncement(roots);
  for (const [element, sort] of pressed) if (element.isConnected) lasting.add(sort);
  pressed.clear();
  return { pressed: [...lasting] };
}
