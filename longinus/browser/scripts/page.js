// Keeps the page where it is, and is what Python calls.

import { showsBusy } from "./busy.js";
import { letGo } from "./clock.js";
import { awaitWidth, stepAndDraw } from "./drawing.js";
import { forgetRemoved, observed, unseen } from "./intersections.js";
import { outline } from "./outline.js";
import { tell } from "./tell.js";
import { select } from "./natives.js";
import { phase } from "./phase.js";
import { later } from "./timers.js";
import { mayBeWorking } from "./work.js";
import { awaitFirstFrame, hearAttributes, heard, hearImage, pollsEvery, restless, usedDatabase } from "./signals.js";
import { endRunAhead, setAhead } from "./late.js";
import { snapshot, watch } from "./text.js";
import { arrival, follow, park, turnPage } from "./route.js";
import { allRoots } from "./roots.js";
import { greet, isBare, owesGreeting } from "./reader.js";
import { openWaitingFrames } from "./waiting.js";
import { clickStep, matching, scrollStep, skim, skimOn, worthScrolling } from "./explore.js";
import { mayHaveControls } from "./listeners.js";
import { controls } from "./listing.js";
import { escape, goBack, isAtRouteWithTimers, outcome, press, startPressing, takeMarkup } from "./press.js";
import { sharedWorker } from "./shared-workers.js";
import { before, listen, nativeTimeout, now } from "./realm.js";

let adopted = null;

// Also after `document.open`, which drops all listeners, and when a frame's document inherits the blank one's window.
function adopt() {
  [adopted, phase.loadedAt] = [document, null];
  watch(document);
  listen(document, "DOMContentLoaded", allRoots);
  listen(document, "DOMContentLoaded", () => openWaitingFrames(select(document, "iframe")));
  listen(document, "load", hearImage, true);
  listen(window, "load", noteLoad);
  listen(document, "load", keepFrameUp, true);
  for (const type of ["pagehide", "pageswap", "visibilitychange", "blur", "focusout"]) listen(window, type, leaving, true);
}
function noteLoad() {
  phase.loadedAt ??= now();
  if (owesGreeting) later(greet);
  awaitFirstFrame();
}
const keepUp = () => adopted === document || adopt();
function keepFrameUp({ target }) {
  if (target.contentDocument) target.contentWindow.__longinus?.keepUp();
}
adopt();

window.alert = window.print = () => {};
window.confirm = () => false;
window.prompt = () => null;
window.close = () => {};
if (outerWidth <= 1) Object.assign(window, { outerWidth: 1280, outerHeight: 800 }); // our window is one pixel

// Our tab has shown other pages before, and none of them is this page's to go back to.
const firstEntry = navigation?.currentEntry?.index ?? 0;
const nativeGo = history.go.bind(history);
History.prototype.go = (steps) => {
  if (window !== top || (navigation?.currentEntry?.index ?? 0) + (steps | 0) < firstEntry) return;
  mayBeWorking();
  nativeGo(steps);
};
History.prototype.back = () => history.go(-1);
History.prototype.forward = () => history.go(1);

// Where the page wants to go is the caller's to check and to fetch. Refused this early, it goes on undisturbed.
if (window === top && navigation) {
  let sameTask = null;
  listen(navigation, "navigate", (event) => {
    if (phase.halted || event.destination.sameDocument || event.formData || !event.cancelable) return;
    if (event.canIntercept && phase.routesItself) return;
    event.preventDefault();
    const overrides = sameTask !== null;
    sameTask ??= nativeTimeout(() => (sameTask = null));
    tell({ leaves: event.destination.url, overrides, bare: isBare(), download: event.downloadRequest !== null });
  });
}
before(navigation, "addEventListener", (_name, _self, [type]) => (phase.routesItself ||= type === "navigate"));

export function leaving(event) {
  // Once read, a page must leave nothing behind for the next one in this tab.
  if (phase.halted) event.stopImmediatePropagation();
  else if (event.type === "pagehide" && window !== top && !phase.isOfEarlierPage) tell({ gone: snapshot() });
}

function takeStorage(clears) {
  try {
    const kept = { local: { ...localStorage }, session: { ...sessionStorage } };
    for (const storage of [localStorage, sessionStorage]) if (clears && storage.length) storage.clear();
    return kept;
  } catch {
    return null; // a sandboxed frame has none
  }
}

const api = {
  adopt,
  keepUp,
  sharedWorker,
  letGo,
  awaitWidth,
  setAhead,
  endRunAhead,
  isBare,
  showsBusy,
  scrollStep,
  skim,
  skimOn,
  clickStep,
  takeMarkup,
  controls,
  mute: () => (phase.muted = true),
  startPressing,
  escape,
  press,
  isAtRouteWithTimers,
  goBack,
  outcome,
  park,
  turnPage,
  follow,
  arrival,
  has: (selector) => matching(selector).length > 0,

  step(ms, purpose, isPatient) {
    keepUp();
    setAhead(purpose === "ahead");
    return stepAndDraw(ms, purpose, isPatient);
  },

  // With `compares`, a page that has a step which could be spared gives its outline.
  status(scroll, selector, compares) {
    keepUp();
    const roots = allRoots();
    roots.forEach(hearAttributes);
    forgetRemoved();
    if (document.readyState === "complete") phase.loadedAt ??= now();
    const scrolls = scroll && (unseen.size > 0 || worthScrolling(false).length > 0);
    // A page that polls its position would not notice a skim in time, so it is like no other.
    const hasOutline = compares && (scrolls || heard.has("width")) && !pollsEvery;
    return {
      outline: hasOutline ? outline() : [],
      bare: isBare(),
      width: heard.has("width"),
      watchesImages: heard.has("image"),
      observes: observed.size > 0,
      scrolls,
      presses: mayHaveControls(roots),
      routesItself: phase.routesItself,
      clicks: !!selector && api.has(selector),
    };
  },

  storage: () => takeStorage(false),
  look() {
    const taken = snapshot(true);
    phase.looked = true;
    return { ...taken, storage: takeStorage(false) };
  },

  // What a page shows once it has been looked at is known already.
  finish(isKnown) {
    phase.halted = true;
    window.onbeforeunload = window.onunload = null;
    const result = isKnown || phase.pressing ? { url: document.baseURI } : snapshot(false);
    const storage = takeStorage(true);
    if (window === top) window.name = "";
    return { ...result, storage, usedDatabase, restless };
  },
};
Object.defineProperty(window, "__longinus", { value: api });
