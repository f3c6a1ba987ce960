// Whether the page shows that it is waiting for its server. A socket itself never says that an answer is still to come.

import { allAnimations } from "./animations.js";
import { classOf, closest, isVisible } from "./labels.js";
import { attribute, matches, windowSize } from "./natives.js";

const SAYS_BUSY = /(^|[\s_-])(busy|loading)(\s|$)|(^|\s)pending(\s|$)/i;
const WAITS_FOR_OTHER_THINGS = "img, picture, video, iframe, .pending:not(div)"; // the last is a status, as of an order
const SPINNER = "[role=progressbar]:not([aria-valuenow]), [class*=spinner i], [class*=loading i], [class*=skeleton i], .loader";

// Only a class that an element gains counts. Many a wrapper has such a name for good.
const turnedBusy = new Set();
const isBusy = (element) => SAYS_BUSY.test(classOf(element)) || attribute(element, "aria-busy") === "true";
const changes = new MutationObserver((records) => {
  for (const { target, oldValue } of records) {
    if (!isBusy(target) || matches(target, WAITS_FOR_OTHER_THINGS)) turnedBusy.delete(target);
    else if (oldValue !== "true" && !SAYS_BUSY.test(oldValue)) turnedBusy.add(target);
  }
});

export const watchForBusy = (root) =>
  changes.observe(root, { subtree: true, attributeOldValue: true, attributeFilter: ["class", "aria-busy"] });

// One at the end of a feed spins for ever, out of sight.
function isSpinnerInSight({ playState, effect }) {
  if (playState !== "running" || effect.getComputedTiming().endTime !== Infinity || !closest(effect.target, SPINNER)) return false;
  const box = effect.target.getBoundingClientRect();
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2]; // its corners may turn into sight
  const isOnScreen = x > 0 && y > 0 && x < windowSize.left(window) && y < windowSize.top(window);
  return isOnScreen && effect.target.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

export const showsBusy = () => [...turnedBusy].some(isVisible) || allAnimations().some(isSpinnerInSight);
