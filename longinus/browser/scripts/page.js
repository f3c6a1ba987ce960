// Keeps the page where it is, and is what Python calls.

import { VIRTUAL } from "./settings.js";
import { tell } from "./tell.js";
import { before, listen, select } from "./natives.js";
import { phase } from "./phase.js";
import { drawn, later, liveThrough, msToNextTimer, nativeTimeout, now } from "./timers.js";
import { autofocus, awaitsAnimation, calls, catchUp, hearAnimation, hearAttributes, heard, hearImage, late, observed, openBodies, restless, trip, unseen, untracked, usedDatabase } from "./signals.js";
import { snapshot, watch } from "./text.js";
import { allRoots } from "./roots.js";
import { greet, isBare, msToNextSlowTimer, owesGreeting } from "./reader.js";
import { openWaitingFrames } from "./waiting.js";
import { calm, clickStep, matching, scrollStep, worthScrolling } from "./explore.js";
import { mayHaveControls } from "./listeners.js";
import { controls, selectorFor } from "./facts.js";
import { escape, goBack, msToProvoked, outcome, press, settle, startPressing, takeMarkup } from "./press.js";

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
  for (const type of ["animationstart", "transitionrun"]) listen(window, type, hearAnimation, true);
  for (const type of ["pagehide", "visibilitychange"]) listen(window, type, leaving, true);
}
function noteLoad() {
  phase.loadedAt ??= now();
  if (owesGreeting) later(greet);
  if (heard.has("focus") || select(document, "[autofocus][onfocus]").length) autofocus();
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
  trip("history");
  nativeGo(steps);
};
History.prototype.back = () => history.go(-1);
History.prototype.forward = () => history.go(1);

let routesItself = false;
// Where the page wants to go is the caller's to check and to fetch. Refused this early, it goes on undisturbed.
if (window === top && navigation) {
  let sameTask = null;
  listen(navigation, "navigate", (event) => {
    if (phase.halted || event.destination.sameDocument || event.formData || !event.cancelable) return;
    if (event.canIntercept && routesItself) return;
    event.preventDefault();
    const overrides = sameTask !== null;
    sameTask ??= nativeTimeout(() => (sameTask = null));
    tell({ leaves: event.destination.url, overrides, download: event.downloadRequest !== null });
  });
}
before(navigation, "addEventListener", (_name, _self, [type]) => (routesItself ||= type === "navigate"));

export function leaving(event) {
  // Once read, a page must leave nothing behind for the next one in this tab.
  if (phase.halted) event.stopImmediatePropagation();
  else if (event.type === "pagehide" && window !== top) tell({ gone: snapshot() });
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
  calm,
  scrollStep,
  clickStep,
  takeMarkup,
  controls,
  selectorFor,
  mute: () => (phase.muted = true),
  startPressing,
  escape,
  press,
  goBack,
  settle,
  msToProvoked,
  outcome,
  has: (selector) => matching(selector).length > 0,

  async wait(ms) {
    await liveThrough(ms);
    await catchUp(ms);
    // What hangs on drawing gets a frame of its own, however busy the machine.
    if (untracked || observed.size || heard.has("animation")) await drawn();
    await liveThrough(openBodies ? 50 : 0);
  },

  status(scroll, selector) {
    keepUp();
    const roots = allRoots();
    roots.forEach(hearAttributes);
    if (document.readyState === "complete") phase.loadedAt ??= now();
    if (VIRTUAL && awaitsAnimation(roots)) trip("animation");
    if (VIRTUAL && heard.has("scroll") && scrollY) trip("scroll");
    return {
      age: phase.loadedAt === null ? 0 : now() - phase.loadedAt,
      nextTimer: openBodies ? 0 : msToNextTimer(),
      owed: msToNextSlowTimer() < 10_000 && isBare() ? msToNextSlowTimer() : null,
      calls,
      late,
      watchesImages: heard.has("image"),
      observes: observed.size > 0,
      scrolls: scroll && (worthScrolling(roots, false).length > 0 || unseen.size > 0),
      presses: mayHaveControls(roots),
      clicks: !!selector && api.has(selector),
    };
  },

  storage: () => takeStorage(false),
  look: () => ({ ...snapshot(true), storage: takeStorage(false) }),

  // What a page shows once it has been pressed is known already.
  finish() {
    phase.halted = true;
    window.onbeforeunload = window.onunload = null;
    const result = phase.pressing ? { url: document.baseURI } : snapshot(false);
    const storage = takeStorage(true);
    if (window === top) window.name = "";
    return { ...result, storage, usedDatabase, restless };
  },
};
Object.defineProperty(window, "__longinus", { value: api });
