// Notices what the page uses, and what it reacts to: scrolling, images, animations and its width.

import { animatedRoots, hearAnimations } from "./animations.js";
import { awaitFrame, watchLayout } from "./drawing.js";
import { observed } from "./intersections.js";
import { noteWatcher } from "./outline.js";
import { select } from "./natives.js";
import { before, beforeAccess, listen } from "./realm.js";
import { onNewPage, phase } from "./phase.js";
import { runningTimer, timerTime } from "./timers.js";
import { mayBeWorking } from "./work.js";
import { noteListening } from "./answers.js";
import { awaitsReader, greetings } from "./reader.js";
import { noteListener } from "./listeners.js";
import { askForFrames } from "./undrawn.js";
import { leaving } from "./page.js";

export let usedDatabase = false;
export let restless = false; // it has something running that stopping its timers does not stop
export const heard = new Set(); // "scroll", "image", "width"
export const scrollListeners = new WeakSet();
export let hearsEveryScroll = false;
export let pollsEvery = 0; // ms between the page's own looks at the scroll position

const noteDatabase = () => (usedDatabase = true);
const noteLasting = () => (restless = true);
before(window, "Worker", () => (noteDatabase(), noteLasting())); // we cannot see what it stores
before(window, "WebSocket EventSource WebTransport RTCPeerConnection BroadcastChannel fetchLater", noteLasting);
before(window, "OfflineAudioContext RTCPeerConnection", mayBeWorking);
before(HTMLImageElement.prototype, "decode", () => heard.add("image"));
beforeAccess(window, "indexedDB caches", "get", noteDatabase);
beforeAccess(Navigator.prototype, "serviceWorker storage", "get", noteDatabase);

const hearsWidth = (list) => /width|orientation|aspect/.test(list?.media) && heard.add("width");
const listensToMedia = (_, list, [listener]) => hearsWidth(list) && noteWatcher(listener, list.media);
before(MediaQueryList.prototype, "addListener", listensToMedia);
beforeAccess(MediaQueryList.prototype, "onchange", "set", listensToMedia);

const FIRST_MOVES = /^(mouse(move|over)|pointer(move|over)|wheel|key(down|up|press)|touch(start|move))$/;

function listens(type, target, capture, listener = null) {
  hearsOfLayout(type, target, capture);
  if (/^(scroll|wheel|resize)/.test(type) || target.media) noteWatcher(listener, target.media);
  // Only now, since any listener for these slows the tab's next load.
  if (type === "beforeunload" || type === "unload") listen(window, type, leaving, true);
  else if (type === "load" || type === "error") {
    if (target instanceof HTMLImageElement || (capture && (type === "error" || target !== window))) heard.add("image");
  }
  if (FIRST_MOVES.test(type)) awaitsReader(target);
  noteListener(type, target);
  noteListening(target, type);
  if (target instanceof HTMLMediaElement) (noteLasting(), mayBeWorking(), askForFrames());
}

function hearsOfLayout(type, target, capture) {
  if (type === "scroll" || type === "scrollend" || type === "wheel") {
    heard.add("scroll");
    askForFrames();
    scrollListeners.add(target);
    hearsEveryScroll ||= capture && type !== "wheel";
  } else if (/^(webkit)?(animation|transition)/i.test(type)) {
    hearAnimations();
    const root = target.getRootNode?.();
    if (root?.host) animatedRoots.add(root);
  } else if (type === "contentvisibilityautostatechange") (observed.add(target), watchLayout());
  else if (type === "pagereveal" || (type === "resize" && window !== top)) watchLayout();
  else if (type === "resize") heard.add("width");
  else if (type === "change") hearsWidth(target);
}

before(EventTarget.prototype, "addEventListener", (_, target, [type, listener, options]) =>
  listens(type, target ?? window, options === true || !!options?.capture, listener),
);
const HANDLERS =
  "onscroll onscrollend onwheel onfocus onanimationstart onanimationend onanimationiteration ontransitionend";
for (const owner of [window, Document.prototype, HTMLElement.prototype, SVGElement.prototype]) {
  const names = `${HANDLERS} onload onerror onresize onpagereveal onloadedmetadata onloadeddata oncanplay onmousemove onkeydown`;
  beforeAccess(owner, names, "set", (name, target, [listener]) => listens(name.slice(2), target ?? window, false, listener));
}
beforeAccess(HTMLImageElement.prototype, "naturalWidth naturalHeight", "get", () => heard.add("image"));

// Handlers written as attributes pass none of the above. An image's may take it out of the page.
export const hearImage = ({ target }) => target.matches?.("img[onerror], img[onload]") && heard.add("image");
export function hearAttributes(root) {
  const names = HANDLERS.split(" ");
  for (const element of select(root, names.map((name) => `[${name}]`).join())) {
    for (const name of names) if (element.hasAttribute(name)) listens(name.slice(2), element, false);
  }
  if (select(root, "body:is([onmousemove], [onkeydown], [ontouchstart])").length && !greetings) awaitsReader(window);
  if (select(root, "img[onerror], img[onload]").length) heard.add("image");
}

// A browser focuses, and tells of a scroll, only with its next frame.
export function awaitFirstFrame() {
  if (select(document, "[autofocus]").length || (heard.has("scroll") && scrollY)) awaitFrame();
  const media = ":is(video, audio):is([onloadedmetadata], [onloadeddata], [oncanplay], [onerror])";
  if (select(document, media).length) (noteLasting(), mayBeWorking());
}

let lastLook = null;
function looksAtPosition() {
  if (!runningTimer || phase.exploring || (runningTimer === lastLook?.timer && !runningTimer.repeats)) return;
  const gap = runningTimer.repeats ? runningTimer.delay : lastLook && timerTime() - lastLook.at;
  if (gap !== null) pollsEvery = Math.max(pollsEvery, Math.min(gap, 1000), 1);
  lastLook = { timer: runningTimer, at: timerTime() };
}
beforeAccess(window, "scrollY pageYOffset", "get", looksAtPosition);
beforeAccess(Element.prototype, "scrollTop", "get", looksAtPosition);
before(Element.prototype, "getBoundingClientRect", looksAtPosition);

// The elements whose place the page has asked for, as a scroll handler does that waits for one to be on the screen.
// A table of contents asks for headings and links, only to mark where the reader is.
export const measured = new Set();
onNewPage.push(() => measured.clear());
const noteMeasured = (_, element) => !phase.looked && !/^(h[1-6]|a)$/.test(element.localName) && measured.add(element);
before(Element.prototype, "getBoundingClientRect", noteMeasured);
beforeAccess(HTMLElement.prototype, "offsetTop", "get", noteMeasured);
