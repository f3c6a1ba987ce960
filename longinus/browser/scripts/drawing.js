// What comes only with a frame that the browser really draws: what observers see, the focus, and paints.

import { moveAnimations, tellOfAnimations } from "./animations.js";
import { step } from "./clock.js";
import { unseen } from "./intersections.js";
import { pageOf, windowSize } from "./natives.js";
import { after, afterAccess, before, beforeAccess, nativeFrame, sleep, unbound } from "./realm.js";
import { knownRoots } from "./roots.js";
import { askForFrames, isHidden, markupAwaitsFrames } from "./undrawn.js";
import { beginWork, mayBeWorking } from "./work.js";

const PAGE_FRAME_MS = 10_000;
const PAINT_MS = 500;
const MOST_FRAMES_FOR_WIDTH = 30;
const INNER_FRAME_MS = 200; // another site's frame is not drawn until it is on the screen

let watchesLayout = false;
let nextFrame = null;
let owesFrame = false;

// Resolves once the browser has drawn, and delivered what it observed.
export function drawn() {
  owesFrame = false;
  askForFrames();
  const frame = new Promise(nativeFrame);
  return Promise.race([frame, sleep(window === top ? PAGE_FRAME_MS : INNER_FRAME_MS)]).then(() => sleep(0));
}

export function awaitFrame() {
  if (nextFrame) return;
  const page = window === top ? null : pageOf(document);
  if (page) unseen.add(page);
  nextFrame = beginWork();
  const end = nextFrame;
  nativeFrame(() => {
    unseen.delete(page);
    nextFrame = null;
  });
  drawn().then(end);
}

// A new width reaches the page by another way than our calls do.
export async function awaitWidth(width) {
  for (let frames = 0; frames < MOST_FRAMES_FOR_WIDTH && windowSize.left(window) !== width; frames++) await drawn();
  await drawn();
}

export function watchLayout() {
  watchesLayout = true;
  awaitFrame();
}

// For what a hidden page gets only once it is shown, such as the focus or an answer from a device.
const awaitShowing = () => (isHidden() ? awaitFrame() : askForFrames());

const { PerformanceObserver } = window;
const observePerformance = unbound(PerformanceObserver.prototype.observe);

// A paint is reported some time after its frame, and not at all of a page that is still blank.
function awaitPaint(options) {
  awaitFrame();
  for (const type of options?.entryTypes ?? [options?.type]) {
    if (!/paint$/.test(type)) continue;
    const end = beginWork(PAINT_MS);
    observePerformance(new PerformanceObserver((_, ours) => (ours.disconnect(), end())), { type, buffered: true });
  }
}

before(ResizeObserver.prototype, "observe", watchLayout);
before(HTMLDialogElement.prototype, "close requestClose", awaitFrame);
before(HTMLElement.prototype, "focus showPopover", awaitShowing);
before(HTMLDialogElement.prototype, "show showModal", awaitShowing);
beforeAccess(Navigator.prototype, "geolocation mediaDevices credentials clipboard wakeLock", "get", awaitShowing);
before(Document.prototype, "startViewTransition", () => (awaitFrame(), mayBeWorking()));
before(PerformanceObserver.prototype, "observe", (_name, _self, [options]) => awaitPaint(options));
after(HTMLImageElement.prototype, "decode", (decoded) => (askForFrames(), decoded.finally(beginWork(INNER_FRAME_MS))));
before(HTMLMediaElement.prototype, "load play", askForFrames);
before(HTMLCanvasElement.prototype, "toBlob", mayBeWorking);
afterAccess(Document.prototype, "fonts", (fonts) => (awaitFrame(), fonts));

// Whatever a script does may move what the page observes.
export const mayHaveMoved = () => (owesFrame = true);

// A step of a document's clock.
export async function stepAndDraw(ms, purpose, isPatient = true) {
  if (markupAwaitsFrames(knownRoots())) awaitShowing();
  const told = await step(ms, purpose, isPatient, async (moved) => {
    const draws = moveAnimations(moved, purpose) || (watchesLayout && owesFrame) || markupAwaitsFrames(knownRoots());
    if (draws) await drawn();
    return draws;
  });
  if (told) tellOfAnimations(told, purpose);
  return told;
}
