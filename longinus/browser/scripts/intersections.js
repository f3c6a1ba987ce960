// What the page observes, to hear when it comes onto the screen.

import { watchLayout } from "./drawing.js";
import { IntersectionObserver, nativeObserve } from "./natives.js";
import { codeOf, noteWatcher } from "./outline.js";
import { onNewPage } from "./phase.js";
import { SCROLLS } from "./settings.js";
import { after, before } from "./realm.js";

const FAR = "1000000px";
const FEW_LINKS = 2; // a router observes all the links of a page, and a feed only those to its neighbours

export const observed = new Set();
export const unseen = new Set(); // observed, and never yet on the screen
const callbacks = new WeakMap();
const targets = new Map(); // of each observer
const heldLinks = new Map(); // those of its targets that the browser has not been told of
// A router observes links to fetch their pages ahead, which burdens the site. So they wait until we scroll in full.
let holdsLinks = SCROLLS;
let lookout = null;
onNewPage.push(() => (holdsLinks = SCROLLS));

after(window, "IntersectionObserver", (observer, _, [callback]) => {
  callbacks.set(observer, callback);
  return observer;
});

const setOf = (sets, observer) => sets.get(observer) ?? sets.set(observer, new Set()).get(observer);

function observe(observer, target) {
  nativeObserve(observer, target);
  setOf(targets, observer).add(target);
  watchLayout();
  lookout ??= new IntersectionObserver((all) => all.forEach((one) => one.isIntersecting && unseen.delete(one.target)));
  nativeObserve(lookout, target);
}

// One with more parts than a label and its icons is a card, which may be filled when it is seen.
function isPlainLink(target) {
  if (target?.localName !== "a" || !target.href) return false;
  return !!target.textContent.trim() && target.querySelectorAll(":not(:has(*), img, svg, svg *)").length <= 1;
}

IntersectionObserver.prototype.observe = new Proxy(IntersectionObserver.prototype.observe, {
  apply(_, observer, [target]) {
    if (holdsLinks && isPlainLink(target)) setOf(heldLinks, observer).add(target);
    else observe(observer, target);
    noteWatcher(callbacks.get(observer));
    if (!observed.has(target)) unseen.add(target);
    observed.add(target);
  },
});
before(IntersectionObserver.prototype, "unobserve", (_, observer, [target]) => {
  for (const sets of [targets, heldLinks]) sets.get(observer)?.delete(target);
});
before(IntersectionObserver.prototype, "disconnect", (_, observer) => {
  for (const sets of [targets, heldLinks]) sets.delete(observer);
});

function release(observer) {
  for (const link of heldLinks.get(observer) ?? []) observe(observer, link);
  heldLinks.delete(observer);
}

export function releaseLinks() {
  holdsLinks = false;
  for (const observer of heldLinks.keys()) release(observer);
}

// A router may have one observer for each link, so those with the same code count as one.
function releaseFewLinks() {
  const linksOf = (observer) => [...(heldLinks.get(observer) ?? []), ...(targets.get(observer) ?? [])].filter((each) => each.href);
  const all = new Set([...heldLinks.keys(), ...targets.keys()]);
  for (const observers of Map.groupBy(all, (observer) => codeOf(callbacks.get(observer))).values()) {
    if (observers.flatMap(linksOf).length <= FEW_LINKS) observers.forEach(release);
  }
}

export function forgetRemoved() {
  for (const set of [observed, unseen, ...targets.values(), ...heldLinks.values()]) {
    for (const target of set) if (!target.isConnected) set.delete(target);
  }
}

// Gives what to call after the next frame. Each observer then hears that its unseen targets are on the screen.
export function revealUnseen() {
  releaseFewLinks();
  const ends = [...targets].map(([observer, all]) => {
    const entries = [];
    const standIn = new IntersectionObserver((more) => entries.push(...more), /** @type {object} */ ({ rootMargin: FAR, scrollMargin: FAR }));
    for (const target of all) if (unseen.has(target)) nativeObserve(standIn, target);
    return () => {
      entries.push(...standIn.takeRecords());
      standIn.disconnect();
      // It has heard already of those that the frame has really brought onto the screen.
      const untold = entries.filter(({ target, isIntersecting }) => isIntersecting && all.has(target) && unseen.has(target));
      try {
        if (untold.length) callbacks.get(observer)?.call(observer, untold, observer);
      } catch (error) {
        reportError(error);
      }
    };
  });
  return () => ends.forEach((end) => end());
}
