// Animations keep to real time, so we move them on with our clock. After a press they are brought to their end.

import { drawn } from "./drawing.js";
import { after, before, sleep, unbound } from "./realm.js";
import { SLOW_MS } from "./timers.js";
import { askForFrames } from "./undrawn.js";
import { beginWork } from "./work.js";

const PRESSED_MS = 2000; // that they are moved in one step after a press or a scroll
const MOST_CHAINED = 5; // steps in a row after a press, in each of which the end of one starts another

const animationsOf = unbound(Document.prototype.getAnimations);
const animationsInRoot = unbound(ShadowRoot.prototype.getAnimations);
export const animationsIn = (root) => (root === document ? animationsOf(root) : animationsInRoot(root));
export const animatedRoots = new Set();
export const allAnimations = () => [document, ...animatedRoots].flatMap(animationsIn);
const own = new WeakSet(); // those that the page runs by itself
let isHeard = false;
let chained = 0;
let framesInThisStep = 0;
let isAboutToDraw = false;

export function hearAnimations() {
  isHeard = true;
  askForFrames();
}

// An end is told with the next frame, and not with one that is under way.
async function awaitEvents() {
  if (isAboutToDraw || ++framesInThisStep > 2 * MOST_CHAINED) return;
  const end = beginWork();
  isAboutToDraw = true;
  await sleep(0);
  isAboutToDraw = false;
  drawn().then(end);
}

// One of no length ends at once, where no step would see it.
function awaitEnd(animation) {
  hearAnimations();
  if (animation.playState === "finished") awaitEvents();
  else animation.finished.then(awaitEvents, () => {});
  return animation;
}
after(Element.prototype, "animate", awaitEnd);
after(Animation.prototype, "play", (_, animation) => void awaitEnd(animation));
for (const kind of [Element, Document, ShadowRoot]) before(kind.prototype, "getAnimations", hearAnimations);

const msLeft = (animation) => (animation.effect?.getComputedTiming().endTime - animation.currentTime) / animation.playbackRate;
const willEnd = (animation) => animation.playState === "running" && msLeft(animation) > 0 && msLeft(animation) < Infinity;

const isListenedTo = (animation) => isHeard || !!animation.effect.target?.closest("[onanimationend], [ontransitionend]");

// As with a timer, a slow one of the page's own is no effect of a press. It may take a message away, with its button.
const isSlowAndOwn = (animation) => own.has(animation) && msLeft(animation) > SLOW_MS;

// Also those that no script listens to: it may poll their styles, and the browser would draw each of their frames.
function toMove(purpose) {
  const all = allAnimations().filter(willEnd);
  return purpose === "calm" ? all.filter((each) => !isSlowAndOwn(each)) : all;
}

// `moved` is how far the clock has come. True if the page would notice that one has ended.
export function moveAnimations(moved, purpose) {
  const ms = purpose === "calm" ? PRESSED_MS : moved;
  const moves = (ms ? toMove(purpose) : []).map((animation) => [animation, msLeft(animation)]);
  for (const [animation, left] of moves) {
    animation.currentTime += Math.min(ms, left) * animation.playbackRate;
    if (purpose !== "calm") own.add(animation);
  }
  return moves.some(([animation, left]) => left <= ms && isListenedTo(animation));
}

const soonest = (ms, animations) => (animations.length ? Math.min(ms ?? Infinity, ...animations.map(msLeft)) : ms);

// Adds their ends to what a step tells of its timers. After a press there is no time to wait for, only another step.
export function tellOfAnimations(told, purpose) {
  const all = toMove(purpose);
  const heard = all.filter(isListenedTo);
  framesInThisStep = 0;
  chained = purpose === "calm" && heard.length ? (chained + 1) % MOST_CHAINED : 0;
  if (chained) told.next = told.nextEvent = 0;
  else if (purpose !== "calm") [told.next, told.nextEvent] = [soonest(told.next, heard), soonest(told.nextEvent, all)];
}
