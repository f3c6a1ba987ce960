// Notices what the page uses: what virtual time does not wait for, and what reacts to scrolling or to images.

import { VIRTUAL } from "./settings.js";
import { tell } from "./tell.js";
import { before, beforeAccess, listen, nativeObserve, pageOf, select, unbound } from "./natives.js";
import { phase } from "./phase.js";
import { nativeFrame, nativeTimeout, now, runningTimer, sleep } from "./timers.js";
import { noteListening } from "./answers.js";
import { awaitsReader, greetings } from "./reader.js";
import { noteListener } from "./listeners.js";
import { leaving } from "./page.js";

let tripped = null;
export let untracked = 0; // calls whose answer comes at a time that we cannot know
export let usedDatabase = false;
export let restless = false; // it has something running that stopping its timers does not stop
export let openBodies = 0;
let animated = false;
export const heard = new Set(); // "scroll", "animation", "image", "focus"
export const scrollListeners = new WeakSet();
export const observed = new Set();
export let hearsEveryScroll = false;
export let pollsEvery = 0; // ms between the page's own looks at the scroll position

export function trip(why) {
  untracked++;
  if (VIRTUAL && !tripped && !phase.halted) tell({ trip: (tripped = why) });
}

const database = (name) => ((usedDatabase = true), trip(name));
const lasting = (name) => ((restless = true), trip(name));
before(window, "Worker SharedWorker", (name) => (database(name), lasting(name))); // we cannot see what it stores
before(window, "WebSocket EventSource WebTransport RTCPeerConnection BroadcastChannel", lasting);
before(window, "FileReader DecompressionStream CompressionStream createImageBitmap FontFace", trip);
before(window, "AudioContext OfflineAudioContext OffscreenCanvas ImageDecoder VideoDecoder ReportingObserver", trip);
before(window.Notification, "requestPermission", trip);
before(Atomics, "waitAsync", trip);
before(window.WebAssembly, "compile compileStreaming instantiate instantiateStreaming", trip);
before(IDBFactory.prototype, "open databases deleteDatabase", database);
before(Blob.prototype, "text arrayBuffer bytes stream", trip);
before(URL, "createObjectURL", trip);
before(ResizeObserver.prototype, "observe", trip);
before(PerformanceObserver.prototype, "observe", trip);
before(Element.prototype, "animate getAnimations", trip);
before(Animation.prototype, "play", trip);
before(Document.prototype, "startViewTransition hasStorageAccess requestStorageAccess", trip);
before(HTMLDialogElement.prototype, "close requestClose", trip); // its event comes with the next frame
export const animationsIn = [Document, ShadowRoot].map((kind) => unbound(kind.prototype.getAnimations));
for (const kind of [Document, ShadowRoot]) before(kind.prototype, "getAnimations", trip);
before(HTMLCanvasElement.prototype, "toBlob", trip);
before(HTMLImageElement.prototype, "decode", (name) => (heard.add("image"), trip(name)));
beforeAccess(Document.prototype, "fonts", "get", trip);
beforeAccess(Crypto.prototype, "subtle", "get", trip);
beforeAccess(window, "cookieStore", "get", trip);
beforeAccess(window, "caches", "get", database);
beforeAccess(Navigator.prototype, "serviceWorker storage", "get", database);
beforeAccess(Navigator.prototype, "locks permissions geolocation mediaDevices credentials gpu clipboard", "get", trip);
before(Navigator.prototype, "getBattery", trip);
before(window.NavigatorUAData?.prototype, "getHighEntropyValues", trip);
if (!VIRTUAL) {
  before(Worker.prototype, "postMessage", trip);
  before(WebSocket.prototype, "send", trip);
  before(IDBDatabase.prototype, "transaction", trip);
}

// A busy machine answers such calls late, and the page's timers do not show it.
export let calls = 0;
export let late = 0; // the longest that one took, in ms
function timed(owner, names, answer = (result) => result) {
  for (const name of VIRTUAL || !owner ? [] : names.split(" ")) {
    owner[name] = new Proxy(owner[name], {
      apply(target, self, args) {
        const [result, at] = [Reflect.apply(target, self, args), now()];
        const done = () => (calls--, (late = Math.max(late, now() - at)));
        calls++;
        answer(result).then(done, done);
        return result;
      },
    });
  }
}
const ended = (request) => new Promise((done) => ["success", "error"].forEach((type) => listen(request, type, done)));
function nextFrame() {
  // A foreign frame is not drawn until it is on the screen.
  const page = window === top ? null : pageOf(document);
  if (page) (unseen.add(page), nativeFrame(() => unseen.delete(page)));
  return new Promise((done) => (nativeFrame(done), nativeTimeout(done, 1000)));
}
timed(IDBFactory.prototype, "open", ended);
timed(window.WebAssembly, "compile instantiate");
timed(window.SubtleCrypto?.prototype, "digest decrypt importKey deriveKey");
timed(Blob.prototype, "text arrayBuffer");
timed(Element.prototype, "animate", nextFrame);
for (const kind of [ResizeObserver, IntersectionObserver]) timed(kind.prototype, "observe", nextFrame);

export const unseen = new Set(); // observed, and never yet on the screen
let lookout = null;
before(IntersectionObserver.prototype, "observe", (_name, _self, [target]) => {
  if (VIRTUAL) return trip("IntersectionObserver");
  if (observed.has(target)) return;
  lookout ??= new IntersectionObserver((all) => all.forEach((one) => one.isIntersecting && unseen.delete(one.target)));
  nativeObserve(lookout, target);
  observed.add(target);
  unseen.add(target);
});

// Virtual time moves on after 1000 tasks in a row, and would leave a long chain of them behind.
let tasks = 0;
const queues = () => ++tasks > 300 && VIRTUAL && trip("a chain of messages");
before(MessagePort.prototype, "postMessage", queues);
before(window.Scheduler?.prototype, "postTask yield", queues);
listen(window, "message", queues);

// A busy machine gets less far with such a chain in `ms` than an idle one, and the page's timers do not show it.
export async function catchUp(ms) {
  for (let [seen, idle, end] = [tasks, 0, now() + 10 * ms]; tasks > 20 && tasks < 20 * ms && now() < end; seen = tasks) {
    await sleep(10);
    if ((idle = tasks - seen > 1 ? 0 : idle + 1) > 3) return;
  }
}

// A body may still be on its way to the page after the network has done with it.
for (const name of ["json", "text", "arrayBuffer", "blob", "bytes", "formData"]) {
  const original = Response.prototype[name];
  if (!original) continue;
  Response.prototype[name] = function () {
    openBodies++;
    return original.call(this).finally(() => openBodies--);
  };
}
beforeAccess(Response.prototype, "body", "get", trip);

const FIRST_MOVES = /^(mouse(move|over)|pointer(move|over)|wheel|key(down|up|press)|touch(start|move))$/;

function listens(type, target, capture) {
  if (type === "scroll" || type === "scrollend" || type === "wheel") {
    heard.add("scroll");
    scrollListeners.add(target);
    hearsEveryScroll ||= capture && type !== "wheel";
  } else if (/^(webkit)?(animation|transition)/i.test(type)) heard.add("animation");
  // Only now, since any listener for these slows the tab's next load.
  else if (type === "beforeunload" || type === "unload") listen(window, type, leaving, true);
  else if (type === "focus" || type === "focusin") heard.add("focus");
  else if (type === "load" || type === "error") {
    if (target instanceof HTMLImageElement || (capture && (type === "error" || target !== window))) heard.add("image");
  } else if (type === "contentvisibilityautostatechange") (observed.add(target), trip(type));
  else if (type === "pagereveal" || (type === "resize" && window !== top)) trip(type);
  if (FIRST_MOVES.test(type)) awaitsReader(target);
  noteListener(type, target);
  noteListening(target, type);
  if (target instanceof HTMLMediaElement) lasting("media");
}

before(EventTarget.prototype, "addEventListener", (_, target, [type, , options]) =>
  listens(type, target ?? window, options === true || !!options?.capture),
);
const HANDLERS =
  "onscroll onscrollend onwheel onfocus onanimationstart onanimationend onanimationiteration ontransitionend";
for (const owner of [window, Document.prototype, HTMLElement.prototype]) {
  const names = `${HANDLERS} onload onerror onresize onloadedmetadata onloadeddata oncanplay onmousemove onkeydown`;
  beforeAccess(owner, names, "set", (name, target) => listens(name.slice(2), target ?? window, false));
}
beforeAccess(HTMLImageElement.prototype, "naturalWidth naturalHeight", "get", () => heard.add("image"));
export const hearAnimation = () => (animated = true);

// Handlers written as attributes pass none of the above. An image's may take it out of the page.
export const hearImage = ({ target }) => target.matches?.("img[onerror], img[onload]") && heard.add("image");
export function hearAttributes(root) {
  const names = HANDLERS.split(" ");
  for (const element of select(root, names.map((name) => `[${name}]`).join())) {
    for (const name of names) if (element.hasAttribute(name)) listens(name.slice(2), element, false);
  }
  if (select(root, "body:is([onmousemove], [onkeydown], [ontouchstart])").length && !greetings) awaitsReader(window);
  if (select(root, "img[onerror], img[onload]").length) heard.add("image");
  const media = ":is(video, audio):is([onloadedmetadata], [onloadeddata], [oncanplay], [onerror])";
  if (select(root, media).length) trip("media");
}

// A browser does this with its first frame, and virtual time draws none.
export function autofocus() {
  if (!VIRTUAL || document.activeElement !== document.body) return;
  [...select(document, "[autofocus]")].find((each) => each.checkVisibility())?.focus({ preventScroll: true });
}

let lastLook = null;
function looksAtPosition() {
  if (!runningTimer || phase.exploring || (runningTimer === lastLook?.timer && !runningTimer.repeats)) return;
  const gap = runningTimer.repeats ? runningTimer.delay : lastLook && now() - lastLook.at;
  if (gap !== null) pollsEvery = Math.max(pollsEvery, Math.min(gap, 1000), 1);
  lastLook = { timer: runningTimer, at: now() };
}
beforeAccess(window, "scrollY pageYOffset", "get", looksAtPosition);
beforeAccess(Element.prototype, "scrollTop", "get", looksAtPosition);
before(Element.prototype, "getBoundingClientRect", looksAtPosition);

// Virtual time draws no frames, and without them no animation ends.
export function awaitsAnimation(roots) {
  if (!heard.has("animation")) return false;
  return animated || roots.some((root) => animationsIn[+(root !== document)](root).length);
}
