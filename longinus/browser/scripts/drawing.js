// What comes only with a frame that the browser really draws: what observers see, and the ends of animations.

import { step } from "./clock.js";
import { unseen } from "./intersections.js";
import { pageOf, windowSize } from "./natives.js";
import { after, afterAccess, before, nativeFrame, sleep, unbound } from "./realm.js";
import { knownRoots } from "./roots.js";
import { askForFrames, isHidden, markupAwaitsFrames } from "./undrawn.js";
import { beginWork, mayBeWorking } from "./work.js";

const PAGE_FRAME_MS = 10_000;
const PAINT_MS = 500;
const MOST_FRAMES_FOR_WIDTH = 30;
const INNER_FRAME_MS = 200; // another site's frame is not drawn until it is on the screen

let watchesLayout = false;
let hearsAnimations = false;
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

// A hidden page hears of the focus only once it is shown.
const awaitFocus = () => (isHidden() ? awaitFrame() : askForFrames());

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
before(HTMLElement.prototype, "focus showPopover", awaitFocus);
before(HTMLDialogElement.prototype, "show showModal", awaitFocus);
before(Document.prototype, "startViewTransition", () => (awaitFrame(), mayBeWorking()));
before(PerformanceObserver.prototype, "observe", (_name, _self, [options]) => awaitPaint(options));
after(HTMLImageElement.prototype, "decode", (decoded) => (askForFrames(), decoded.finally(beginWork(INNER_FRAME_MS))));
before(HTMLMediaElement.prototype, "load play", askForFrames);
before(HTMLCanvasElement.prototype, "toBlob", mayBeWorking);
afterAccess(Document.prototype, "fonts", (fonts) => (awaitFrame(), fonts));

const animationsOf = unbound(Document.prototype.getAnimations);
const animationsInRoot = unbound(ShadowRoot.prototype.getAnimations);
export const animatedRoots = new Set();

export function hearAnimations() {
  hearsAnimations = true;
  askForFrames();
}
before(Element.prototype, "animate getAnimations", hearAnimations);
before(Animation.prototype, "play", hearAnimations);
for (const kind of [Document, ShadowRoot]) before(kind.prototype, "getAnimations", hearAnimations);

const msLeft = (animation) => (animation.effect?.getComputedTiming().endTime - animation.currentTime) / animation.playbackRate;

const willEnd = (animation) => animation.playState === "running" && msLeft(animation) > 0 && msLeft(animation) < Infinity;
const endingAnimations = () => [animationsOf(document), ...[...animatedRoots].map(animationsInRoot)].flat().filter(willEnd);

// Animations keep to real time, so we move them on ourselves. After a press they are simply brought to their end.
// One that is left to run has the browser draw each of its frames. True if the page would notice that one has ended.
function moveAnimations(ms) {
  const moves = (ms ? endingAnimations() : []).map((animation) => [animation, msLeft(animation)]);
  for (const [animation, left] of moves) animation.currentTime += Math.min(ms, left) * animation.playbackRate;
  return hearsAnimations && moves.some(([, left]) => left <= ms);
}

const PRESSED_ANIMATION_MS = 2000;
// Whatever a script does may move what the page observes.
export const mayHaveMoved = () => (owesFrame = true);

// A step of a document's clock.
export async function stepAndDraw(ms, purpose, isPatient = true) {
  const told = await step(ms, purpose, isPatient, async (moved) => {
    const hasEnded = moveAnimations(purpose === "calm" ? PRESSED_ANIMATION_MS : moved);
    const draws = hasEnded || (watchesLayout && owesFrame) || markupAwaitsFrames(knownRoots());
    if (draws) await drawn();
    return draws;
  });
  const ends = told && hearsAnimations && purpose !== "calm" ? endingAnimations().map(msLeft) : [];
  if (ends.length) for (const name of ["next", "nextEvent"]) told[name] = Math.min(told[name] ?? Infinity, ...ends);
  return told;
}
