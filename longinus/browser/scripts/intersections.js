// What the page observes, to hear when it comes onto the screen.

import { watchLayout } from "./drawing.js";
import { IntersectionObserver, nativeObserve } from "./natives.js";
import { noteWatcher } from "./outline.js";
import { onNewPage } from "./phase.js";
import { SCROLLS } from "./settings.js";
import { after, before } from "./realm.js";

const FAR = "1000000px";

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

IntersectionObserver.prototype.observe = new Proxy(IntersectionObserver.prototype.observe, {
  apply(_, observer, [target]) {
    if (holdsLinks && target?.localName === "a" && target.href) setOf(heldLinks, observer).add(target);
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

export function releaseLinks() {
  holdsLinks = false;
  for (const [observer, links] of heldLinks) for (const link of links) observe(observer, link);
  heldLinks.clear();
}

export function forgetRemoved() {
  for (const set of [observed, unseen, ...targets.values(), ...heldLinks.values()]) {
    for (const target of set) if (!target.isConnected) set.delete(target);
  }
}

// With the next frame, each observer hears that all its unseen targets are on the screen. Gives what ends that.
export function revealUnseen() {
  const ends = [...targets].map(([observer, all]) => {
    const forward = (entries) => {
      const wanted = entries.filter(({ target, isIntersecting }) => isIntersecting && all.has(target));
      if (wanted.length) callbacks.get(observer)?.call(observer, wanted, observer);
    };
    const standIn = new IntersectionObserver(forward, /** @type {object} */ ({ rootMargin: FAR, scrollMargin: FAR }));
    for (const target of all) if (unseen.has(target)) nativeObserve(standIn, target);
    return () => {
      forward(standIn.takeRecords());
      standIn.disconnect();
    };
  });
  return () => ends.forEach((end) => end());
}
