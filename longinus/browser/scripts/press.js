// Presses one control, and tells what came of it.

import { MAX_CHARS } from "./settings.js";
import { tell } from "./tell.js";
import { above, dispatch, firstIn, matches, nextTo, rootOf, select } from "./natives.js";
import { notePressed } from "./route.js";
import { onNewPage, phase, provoked } from "./phase.js";
import { timers } from "./timers.js";
import { blockOf, childrenAsTheyWere, gone, inItsPlace, NO_TEXT, observer, remember, snapshot } from "./text.js";
import { allRoots, knownRoots } from "./roots.js";
import { begin, hasMoreToScroll } from "./explore.js";
import { isVisible, textOf } from "./labels.js";
import { KEY, PRESS, TWICE } from "./listeners.js";
import { aims, leadsNowhere, OPENS_NATIVELY, ownWays, TYPED } from "./controls.js";
import { BOX, elementOf, selectorFor } from "./facts.js";
import { controls, forgetControls } from "./listing.js";
import { before, unbound } from "./realm.js";
import { noteDropped, pauseMessages } from "./sockets.js";
import { hasOtherWords } from "./strings.js";
import { unseen } from "./intersections.js";

const brought = { markup: [], texts: [], inserted: false };
export const unpressed = []; // markup that came by itself, between our look at the page and the first press
const textsKnown = new Set();
const markupKnown = new Set();
const restlessBlocks = new WeakSet(); // they change by themselves, as a clock does
let changedAlone = new WeakSet(); // since the last press
onNewPage.push(() => {
  for (const known of [textsKnown, markupKnown]) known.clear();
  unpressed.length = 0;
  Object.assign(brought, { markup: [], texts: [], inserted: false });
});

// Requests are held back outside the page, where no script can get around it. These are not requests.
function holdBack(owner, names, answer) {
  for (const name of names.split(" ")) {
    if (typeof owner?.[name] !== "function") continue;
    owner[name] = new Proxy(owner[name], {
      apply: (target, self, args) => (phase.muted ? answer(self) : Reflect.apply(target, self, args)),
      construct: (target, args, kind) => (phase.muted ? answer() : Reflect.construct(target, args, kind)),
    });
  }
}
pauseMessages(() => phase.muted || phase.exploring, provoked);
holdBack(window.RTCDataChannel?.prototype, "send", () => void (provoked() && noteDropped()));
holdBack(Navigator.prototype, "sendBeacon", () => true);
holdBack(window, "fetchLater", () => ({ activated: false }));
holdBack(window, "WebTransport WebSocketStream", () => (noteDropped(), { ready: new Promise(() => {}), opened: new Promise(() => {}) }));
// A page may open an empty window first, and send it somewhere once it knows where.
const noteWindow = (url) => tell({ leaves: URL.parse(url, document.baseURI)?.href ?? "", download: true });
holdBack(window, "open", () => {
  const location = { assign: noteWindow, replace: noteWindow, set href(url) { noteWindow(url); } };
  return { focus() {}, close() {}, get location() { return location; }, set location(url) { noteWindow(url); } };
});
before(window, "open", (_name, _self, [url]) => (phase.pressing || phase.clicking) && url && noteWindow(url));

function eachText(node, visit) {
  if (node.nodeType === 3) return node.data.trim() && visit(node.data.trim());
  if (node.nodeType === 1 && NO_TEXT.test(node.localName)) return;
  if (node.localName === "a" && node.hasAttribute("href") && !leadsNowhere(node, 0)) visit(`\0${node.href}`);
  if (node.nodeType === 1 && rootOf(node)) eachText(rootOf(node), visit);
  for (let child = firstIn(node); child; child = nextTo(child)) eachText(child, visit);
}

// What our scrolling has brought into view is no news when a press shows it again, as one that sorts a grid does.
export function noteScrolledTo(records) {
  for (const { type, target, addedNodes, removedNodes } of records) {
    for (const node of type === "childList" ? [...addedNodes, ...removedNodes] : [target]) eachText(node, (text) => textsKnown.add(text));
  }
}

export function startPressing() {
  const { markup } = takeMarkup();
  if (phase.looked) unpressed.push(...markup);
  Object.assign(brought, { texts: [], inserted: false });
  allRoots();
  eachText(document, (text) => textsKnown.add(text));
  [phase.pressing, phase.muted, pressedAt.href] = [true, true, location.href];
  begin();
}

// Keeps each block that gained something, as it is now.
export function noteAdded(records) {
  const added = new Set();
  const blocks = new Set();
  for (const { type, target, addedNodes } of records) {
    const nodes = type === "childList" ? [...addedNodes] : [target];
    const block = nodes.length && blockOf(target);
    if (!block || !block.isConnected) continue;
    if (!provoked() && !blocks.has(block)) (changedAlone.has(block) ? restlessBlocks : changedAlone).add(block);
    const counts = provoked() || !restlessBlocks.has(block);
    for (const node of nodes) {
      eachText(node, (text) => {
        brought.inserted ||= counts;
        added.add(node);
        blocks.add(block);
        if (textsKnown.size < textsKnown.add(text).size && counts) brought.texts.push(text);
      });
    }
  }
  const asItIs = { first: new Map(), next: new Map(), data: new Map(), removed: added, styled: true };
  for (const block of gone.size > MAX_CHARS ? [] : blocks) {
    let covered = false;
    for (let node = block; node && !covered; node = above(node)) covered = added.has(node);
    const markup = covered ? "" : inItsPlace(block, childrenAsTheyWere(block, asItIs, false));
    if (markup && markupKnown.size < markupKnown.add(markup).size) (brought.markup.push(markup), (gone.size += markup.length));
  }
}

const CLICKS = { pointerdown: 1, mousedown: 1, pointerup: 1, mouseup: 1, click: 1, dblclick: 2 };
function fire(element, types) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const where = { clientX: x + width / 2, clientY: y + height / 2, pointerType: "mouse", pointerId: 1, isPrimary: true };
  for (const type of types.split(" ")) {
    const state = { bubbles: !type.endsWith("enter"), buttons: +type.endsWith("down"), detail: CLICKS[type] ?? 0 };
    dispatch(element, new PointerEvent(type, { cancelable: true, composed: true, view: window, width: 1, height: 1, ...where, ...state }));
  }
}

function strike(element, key, keyCode) {
  for (const type of key === "Enter" ? ["keydown", "keypress", "keyup"] : ["keydown", "keyup"])
    dispatch(element, new KeyboardEvent(type, { key, code: key, keyCode, which: keyCode, bubbles: true, composed: true, cancelable: true }));
}

/** @param {HTMLElement} element */
export function click(element) {
  const ways = ownWays(element);
  const isField = matches(element, TYPED);
  const hearsOnlyKeys = ways & KEY && !(ways & PRESS) && !isField;
  const changes = new MutationObserver(() => {});
  if (hearsOnlyKeys) changes.observe(element.getRootNode(), { subtree: true, childList: true, attributes: true });
  fire(element, "pointerdown mousedown");
  if (isField) element.focus({ preventScroll: true });
  fire(element, "pointerup mouseup click");
  if (ways & TWICE) fire(element, "dblclick");
  // Enter would undo what a click has done, by way of a listener further up.
  const wasInVain = !changes.takeRecords().length;
  changes.disconnect();
  if (hearsOnlyKeys && wasInVain) {
    element.focus?.({ preventScroll: true });
    strike(element, "Enter", 13);
  }
}

function hover(element) {
  fire(element, "pointerover pointerenter mouseover mouseenter pointermove mousemove");
  if (matches(element, TYPED)) click(element);
  else element.focus?.({ preventScroll: true });
}

const chooseOption = unbound(Object.getOwnPropertyDescriptor(HTMLSelectElement.prototype, "selectedIndex").set);
export function choose(element, option) {
  chooseOption(element, option);
  for (const type of ["input", "change"]) dispatch(element, new Event(type, { bubbles: true, composed: true }));
}

let pressedAt = { href: location.href, state: null };
const escapedFrom = new WeakSet();

// A dialog that an earlier press left open may keep the next from opening. True if there was one.
export function escape(number) {
  const open = knownRoots().flatMap((root) => [...select(root, `${BOX}, [role=menu], [role=listbox]`)]);
  const box = open.findLast((each) => !escapedFrom.has(each) && isVisible(each) && textOf(each));
  const isUnder = elementOf(number) && box && !box.contains(elementOf(number));
  if (!isUnder || !/fixed|absolute/.test([box, box.parentElement, box.parentElement?.parentElement].map((each) => each && getComputedStyle(each).position).join())) return false;
  escapedFrom.add(box);
  begin();
  strike(box, "Escape", 27);
  if (box.localName === "dialog") box.close();
  return true;
}

/**
 * With `alone`, what earlier presses left for later is dropped, so that it cannot pass for a request of this one.
 * @param {number} number
 * @param {{option: number | null, hovers: boolean, alone: boolean, asRow: boolean}} how
 * @returns {string | null} the selector by which --click would press it, and with `asRow` its like beside it
 */
export function press(number, { option, hovers, alone, asRow }) {
  const element = elementOf(number);
  if (!element?.isConnected) return null;
  const selector = hovers ? null : selectorFor(element, asRow);
  // A style sheet can show things by the state of a field, or by the focus, with no change to the markup.
  if (matches(element, `input, select, label, label *, ${OPENS_NATIVELY}`)) forgetControls();
  notePressed(element, option);
  if (alone) for (const [id, timer] of timers) if (timer.ofPress) clearTimeout(id);
  const focused = document.activeElement;
  begin();
  [pressedAt, changedAlone] = [{ href: location.href, state: history.state }, new WeakSet()];
  if (hovers) hover(element);
  else if (option !== null) choose(element, option);
  else click(aims.get(element)?.isConnected ? aims.get(element) : element);
  if (document.activeElement !== focused) forgetControls();
  return selector;
}

// Puts back the address that the last press changed, as the browser's Back button would.
export function goBack() {
  const [oldURL, newURL] = [location.href, pressedAt.href];
  begin();
  History.prototype.replaceState.call(history, pressedAt.state, "", newURL);
  dispatch(window, new PopStateEvent("popstate", { state: pressedAt.state }));
  if (oldURL.split("#")[1] !== newURL.split("#")[1]) dispatch(window, new HashChangeEvent("hashchange", { oldURL, newURL }));
}

export function takeMarkup() {
  remember(observer.takeRecords());
  return { url: document.baseURI, markup: brought.markup.splice(0) };
}

const hasLeftFragment = () => URL.parse(pressedAt.href)?.hash !== location.hash;

export const isAtRouteWithTimers = () => hasLeftFragment() && [...timers.values()].some((timer) => timer.ofPress);

// Whether the last press brought a word that the page did not hold. A deck only tells its slide again, for screen
// readers. Words are compared only if the fragment has changed.
function bringsNewWords() {
  if (!brought.texts.length) return false;
  if (!hasLeftFragment()) return true;
  const earlier = new Set(textsKnown);
  for (const text of brought.texts) earlier.delete(text);
  const isOwnRoute = (text) => text.startsWith(`\0${location.href.split("#")[0]}#`);
  return hasOtherWords(brought.texts.filter((text) => !isOwnRoute(text)), earlier);
}

// A document that came with the press is new as a whole.
export function outcome(named, first) {
  const isNew = !phase.pressing;
  const whole = isNew && snapshot(true).html;
  if (isNew) {
    startPressing();
    Object.assign(brought, { markup: [whole], texts: [...textsKnown], inserted: true });
  }
  const taken = takeMarkup();
  const hasNewWords = bringsNewWords();
  const result = {
    ...taken,
    texts: brought.texts.splice(0),
    inserted: brought.inserted,
    addresses: [isNew ? location.href : pressedAt.href, location.href],
    hasNewWords,
    scrolls: unseen.size > 0 || (brought.inserted && hasMoreToScroll()),
    cut: gone.size > MAX_CHARS,
    controls: controls(named, first),
  };
  brought.inserted = false;
  return result;
}
