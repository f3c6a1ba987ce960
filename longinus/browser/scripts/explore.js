// Scrolls and clicks as a reader would, one step at a time. Between steps, the caller waits for requests.

import { above, pageOf, select, windowSize } from "./natives.js";
import { provoke } from "./clock.js";
import { drawn, mayHaveMoved, stepAndDraw } from "./drawing.js";
import { forgetRemoved, observed, releaseLinks, revealUnseen, unseen } from "./intersections.js";
import { onNewPage, phase } from "./phase.js";
import { timers, timerTime } from "./timers.js";
import { heard, hearsEveryScroll, measured, pollsEvery, scrollListeners } from "./signals.js";
import { arrivals, textsSeen } from "./text.js";
import { allElements, allRoots } from "./roots.js";
import { Budgets } from "./budget.js";
import { closest, labelOf, spokenOf, textOf } from "./labels.js";
import { choose, click } from "./press.js";
import { before, listen } from "./realm.js";

const scrollers = { top: new Map(), left: new Map() }; // for each axis and element, how far we have come in it
let current = null;
let interrupted = null; // a grid's way sideways, while we go down the columns that it has come to
let growths = 0;
const visits = new Budgets(8);
let lastVisit = null;
onNewPage.push(() => {
  for (const axis of Object.values(scrollers)) axis.clear();
  [current, interrupted, growths] = [null, null, 0];
});
listen(window, "scroll", () => (phase.background = false), true);

// All that holds something which the page observes.
function holdersOfObserved() {
  const holders = new Set();
  for (const target of observed) {
    for (let node = target; node && !holders.has(node); node = node.assignedSlot ?? above(node)) holders.add(node);
  }
  return holders;
}

// The scrollers that have more to show and that the page pays attention to, each with its axis.
export function worthScrolling(forFrames) {
  forgetRemoved();
  if (!heard.has("scroll") && !observed.size && !pollsEvery && !forFrames) return [];
  const page = document.scrollingElement ?? pageOf(document);
  const found = isPageWorthScrolling(page, forFrames) ? [[page, "top"]] : [];
  const anywhere = hearsEveryScroll || pollsEvery || forFrames;
  const holders = holdersOfObserved();
  for (const element of allElements()) {
    const isHeard = scrollListeners.has(element) || holders.has(element);
    const height = element !== page && (isHeard || anywhere) && element.clientHeight;
    if (!height) continue;
    if (element.scrollHeight > height + 1 && mayScroll(element, "overflowY")) found.push([element, "top"]);
    if (isHeard && element.scrollWidth > element.clientWidth + 1 && mayScroll(element, "overflowX")) found.push([element, "left"]);
  }
  return [...found.filter(([, axis]) => axis === "top"), ...found.filter(([, axis]) => axis === "left")];
}

function isPageWorthScrolling(page, forFrames) {
  const isHeard = [window, document, document.body].some((target) => scrollListeners.has(target));
  return page?.scrollHeight > windowSize.top(window) + 1 && (isHeard || observed.size || pollsEvery || forFrames);
}

const mayScroll = (element, overflow) => scrollListeners.has(element) || /auto|scroll/.test(getComputedStyle(element)[overflow]);

const sizeOf = (state) => (state.axis === "top" ? state.element.scrollHeight : state.element.scrollWidth);
const viewOf = (state) => (state.axis === "top" ? state.element.clientHeight : state.element.clientWidth);
const placeOf = (state) => (state.axis === "top" ? state.element.scrollTop : state.element.scrollLeft);

// Takes note of what the last step has brought.
function review(state) {
  const grew = sizeOf(state) > state.size + 1;
  const news = arrivals > state.arrivals;
  // A feed may also keep its size, and put its scroller back to show more.
  if (grew ? news || state.atEnd : news && state.atEnd === false && state.visited.has(placeOf(state))) growths++;
  if (grew) state.size = sizeOf(state);
  // A page may hold its scroller in place, or put it back.
  state.stalls = news || grew || !state.visited.has(placeOf(state)) ? 0 : state.stalls + 1;
  state.arrivals = arrivals;
  state.hadNews ||= news;
  state.wasHeld ||= state.stalls > 3;
  state.visited.add(placeOf(state));
}

// Backwards first, for what starts at its end, such as a chat.
function advance(state) {
  const { element, axis } = state;
  const view = Math.min(viewOf(state), windowSize[axis](window));
  if (axis === "left" && crossesAGrid(state)) return true;
  review(state);
  for (; state.direction <= 1; state.direction += 2, state.stalls = 0, state.visited.clear()) {
    const [from, stride] = [placeOf(state), Math.max(view * 0.9, 20)];
    if (state.stalls > 3) continue;
    element.scrollBy({ [axis]: state.direction * stride, behavior: "instant" });
    const moved = Math.abs(placeOf(state) - from);
    // A full stride may have ended just at the end, and the page is still owed its time there.
    const owed = state.atEnd === false;
    state.atEnd = moved < stride - 1;
    if (moved >= 1) turnWheel(element, axis, state.direction * stride);
    if (moved >= 1 || owed) return true;
  }
  return false;
}

// A grid draws only the cells that are in view, so each screen of columns has to be gone down anew.
function crossesAGrid(sideways) {
  const grid = sideways.grids.find((each) => each.text !== textOf(each.element));
  if (!grid || arrivals === sideways.arrivals) return false;
  grid.element.scrollTo({ top: 0, behavior: "instant" });
  Object.assign(grid, { direction: 1, arrivals, stalls: 0, atEnd: false, visited: new Set() });
  [current, interrupted] = [grid, sideways];
  return true;
}

function resume() {
  if (!interrupted) return false;
  [current, interrupted] = [interrupted, null];
  for (const grid of current.grids) grid.text = textOf(grid.element);
  current.arrivals = arrivals;
  return advance(current);
}

// The scrollers that have dropped their first rows as we went down, but for those in which this is only one row.
function gridsFor(element) {
  const dropsRows = (each) => each.hadNews && !textOf(each.element).includes(each.firstText);
  const isOneRowOf = (each) => each.element.contains(element) && element.scrollHeight * 2 < sizeOf(each);
  const grids = [...scrollers.top.values()].filter((each) => dropsRows(each) && !isOneRowOf(each));
  return grids.map((each) => Object.assign(each, { text: textOf(each.element) }));
}

// A grid's header and its own scroll bars are scrollers too, which the page moves along with its body.
function hasFollowed(state) {
  const place = placeOf(state);
  const isLeader = (other) => other !== state && other.direction > 1 && Math.abs(placeOf(other) - place) < 2;
  return place > state.start && place + viewOf(state) * 1.1 >= sizeOf(state) && [...scrollers[state.axis].values()].some(isLeader);
}

function stateOf([element, axis]) {
  if (!scrollers[axis].has(element)) {
    const state = { element, axis, direction: -1, stalls: 0, visited: new Set(), isBegun: false };
    scrollers[axis].set(element, Object.assign(state, { start: placeOf(state) }));
  }
  return scrollers[axis].get(element);
}

// A map is a scroller that the page always puts back, and its size changes with every move.
const isPinned = (state) => state.wasHeld && !state.hadNews;
const hasMore = (state) => !state.isBegun || (sizeOf(state) > state.size + 1 && !isPinned(state));
export const hasMoreToScroll = () => worthScrolling(false).map(stateOf).some(hasMore);

function announceScroll(element) {
  const bubbles = element === document.scrollingElement;
  (bubbles ? document : element).dispatchEvent(new Event("scroll", { bubbles }));
}

function turnWheel(element, axis, distance) {
  const target = element === document.scrollingElement ? (document.body ?? element) : element;
  const turn = { [axis === "top" ? "deltaY" : "deltaX"]: distance, bubbles: true, composed: true };
  target.dispatchEvent(new WheelEvent("wheel", turn));
}

// What the page watches for, and no scroller has brought onto the screen: off to one side, or in a carousel.
function visitUnseen() {
  if (lastVisit && arrivals > lastVisit.arrivals) for (const target of visits.refill(lastVisit.sort)) unseen.add(target);
  lastVisit = null;
  for (const target of unseen) {
    unseen.delete(target);
    const sort = `${target.localName}.${target.classList[0]}`;
    if (!target.checkVisibility({ visibilityProperty: !!closest(target, "nav") }) || !visits.allows(sort, target)) continue;
    lastVisit = { sort, arrivals };
    target.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    return true;
  }
  return false;
}

let timesScrolling = false; // a scroll handler has looked at the clock, and so may ignore events that come close
function noticeClocks() {
  const looks = () => (timesScrolling ||= window.event?.type === "scroll");
  before(Date, "now", looks);
  before(Date.prototype, "getTime valueOf", looks);
  before(Performance.prototype, "now", looks);
}

const polls = () => [...timers.values()].filter((timer) => !timer.provoked && timer.delay <= 1000);

// Lets `ms` go by for all of the document's timers.
async function pass(ms) {
  for (let left = ms + 1, told; left >= 1 && (told = await stepAndDraw(left, "wait")) && !told.busy; ) left -= told.moved;
}

const needsTime = () => timesScrolling || (heard.has("scroll") && polls().length > 0);

// Long enough for a throttle to open, and for the page's polls to come round.
async function stay(elements, ms) {
  if (timesScrolling) {
    await pass(ms);
    phase.background = false;
    elements.forEach(announceScroll);
  }
  await pass(Math.max(0, ...polls().map((timer) => timer.due - timerTime())));
}

// At the very end a reader stays a while.
async function linger(state, ms) {
  if (state.lingeredAt === state.size || !needsTime()) return false;
  Object.assign(state, { lingeredAt: state.size, direction: 1, atEnd: true });
  await stay([state.element], ms);
  return true;
}

let noticesClocks = false;
export function begin() {
  if (!noticesClocks) noticeClocks();
  noticesClocks = true;
  provoke();
  mayHaveMoved();
}

// Moves the next scroller by one screen. Gives false when all are at their ends.
function startAnother(forFrames) {
  for (const state of worthScrolling(forFrames).map(stateOf)) {
    const { element, axis, isBegun } = state;
    if (!hasMore(state)) continue;
    // What a press added is no reason to give up scrolling.
    if (!isBegun || pressed || phase.pressing) Object.assign(state, { size: sizeOf(state), arrivals });
    if (isBegun) state.direction = 1;
    else Object.assign(state, { isBegun: true, firstText: textOf(element).slice(-200) });
    if (!isBegun && hasFollowed(state)) continue;
    state.grids = axis === "left" ? gridsFor(element) : [];
    current = state;
    if (element !== document.scrollingElement || window !== top)
      element.scrollIntoView({ block: "nearest", behavior: "instant" });
    if (advance(current)) return true;
  }
  current = null;
  return visitUnseen();
}

let skimmed = [];
const skimmedTo = new Set();

async function stayAfterSkimming(ms) {
  if (needsTime()) await stay(skimmed.map(([element]) => element), ms);
}

// In one frame, moves each scroller to its end and shows the observers all their targets.
export async function skim(ms) {
  begin();
  skimmedTo.clear();
  const endRevealing = revealUnseen();
  skimmed = worthScrolling(false);
  for (const [element, axis] of skimmed) {
    const distance = sizeOf({ element, axis });
    element.scrollBy({ [axis]: distance, behavior: "instant" });
    turnWheel(element, axis, distance);
  }
  await drawn();
  endRevealing();
  await stayAfterSkimming(ms);
}

// Out of sight now, and not on the first screen either.
function wasSkippedOver(element) {
  const { top, bottom } = element.getBoundingClientRect();
  const screen = windowSize.top(window);
  return (bottom < 0 || top > screen) && top + scrollY >= screen;
}

// The skim has brought nothing so far. Goes to the next element that the page has measured and the skim has jumped
// over. If there is none, the page counts as scrolled, and this gives false.
export async function skimOn(ms) {
  const places = skimmed.length && heard.has("scroll") ? [...measured] : [];
  const target = places.find((each) => !skimmedTo.has(each) && each.isConnected && wasSkippedOver(each));
  if (!target) {
    acceptSkim();
    return false;
  }
  begin();
  skimmedTo.add(target);
  target.scrollIntoView({ block: "center", behavior: "instant" });
  for (const each of measured) if (!wasSkippedOver(each)) skimmedTo.add(each);
  await drawn();
  await stayAfterSkimming(ms);
  return true;
}

function acceptSkim() {
  unseen.clear();
  for (const state of skimmed.splice(0).map(stateOf)) Object.assign(state, { isBegun: true, size: sizeOf(state) });
}

export async function scrollStep(forFrames, ms) {
  begin();
  releaseLinks();
  const moved = (current && (advance(current) || resume() || (await linger(current, ms)))) || startAnother(forFrames);
  if (!moved) return { moved };
  // A list that answers each step needs no frame to be told of the next.
  if (current?.hadNews && !current.atEnd && !observed.size) announceScroll(current.element);
  else await drawn();
  if (pollsEvery) await pass(pollsEvery);
  const told = await stepAndDraw(ms, "calm");
  const isCalm = !told || (!told.busy && (told.next ?? Infinity) > ms);
  return { moved, growths, isCalm, atEnd: !!current?.atEnd, texts: textsSeen.size };
}

export const matching = (selector) => allRoots().flatMap((root) => [...select(root, selector)]);
const spent = new WeakSet();
let pressed = null;
let idlePresses = 0;
let repeatedPresses = 0; // in a row, that added only what an earlier one had

const optionsLeft = (element) =>
  element.localName === "select" ? [...element.options].filter((each) => !(each.selected || each.disabled || spent.has(each))) : [];

// Presses an element again while that adds text, or chooses each option of a select, and then takes the next.
// Gives its label, or false when none is left.
export async function clickStep(selector) {
  repeatedPresses = pressed?.texts === textsSeen.size ? repeatedPresses + 1 : 0;
  if (pressed?.element.localName === "select") optionsLeft(pressed.element).length || spent.add(pressed.element);
  else if (pressed?.arrivals === arrivals || repeatedPresses % 24 === 23) (spent.add(pressed.element), idlePresses++);
  else idlePresses = 0;
  pressed = null;
  const all = matching(selector);
  const element = all.find((each) => !spent.has(each) && !each.disabled && each.checkVisibility());
  // A button that is drawn anew after each press is never the same element.
  if (!element || idlePresses > all.length + 1) return false;
  begin();
  [pressed, phase.clicking] = [{ element, arrivals, texts: textsSeen.size }, true];
  const [option] = optionsLeft(element);
  const label = option?.label || labelOf(element) || spokenOf(element) || selector;
  if (option) (spent.add(element.selectedOptions[0] ?? option).add(option), choose(element, option.index));
  else click(element);
  await drawn();
  return label;
}
