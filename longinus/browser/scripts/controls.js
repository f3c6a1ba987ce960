// Finds what a reader could press. Which of them to press is decided in Python.

import { attribute, matches, pageOf, rootOf, select, windowSize } from "./natives.js";
import { allRoots } from "./roots.js";
import { ALL, CHANGE, FOCUS, handlersOf, HOVER, KEY, listened, noteDelegated, noteInline, PRESS, SCRIPT_LINK } from "./listeners.js";
import { captionOf, childrenOf, closest, drawnIn, firstElementIn, isVisible, labelsOf, nextElementTo, textOf } from "./labels.js";
import { unbound } from "./realm.js";
import { roles, squeezed } from "./strings.js";

const BY_MARKUP =
  "button, summary, select, input:is([type=button], [type=radio], [type=checkbox], [type=submit], [type=image]), " +
  `${roles("button tab treeitem option radio switch checkbox combobox menuitem menuitemradio menuitemcheckbox link")}, ` +
  "[aria-expanded], [aria-haspopup], [aria-controls], [data-toggle], [data-bs-toggle], [data-action]";
const ONE_PIECE = `a[href], button, summary, select, ${roles("button tab option radio switch")}`;
export const TYPED = "textarea, input:not([type=hidden], [type=submit], [type=button], [type=image], [type=radio], [type=checkbox])";
export const OPENS_NATIVELY = "[popovertarget], [commandfor]";
const MARKED = `${BY_MARKUP}, [tabindex], [data-tooltip]`;
const NO_CONTROL = new Set("script style template noscript head option iframe video audio br pre code".split(" "));
const RUNNING_TEXT = new Set("p em strong dd sub sup".split(" "));
const HOLDS_CONTROLS = /^(html|body|form|label|details)$/;
const TAKES_FOCUS_TO_BE_READ = roles("tabpanel dialog region");

const WIDEST_GRIP = 20; // pixels

const hasAttributes = unbound(Element.prototype.hasAttributes);
export const onceDisabled = new WeakSet();
export const aims = new WeakMap(); // for a control, the part of it that is to get the mouse's events

// As in a table of contents, or at the end of a trail of breadcrumbs.
function isOwnTitle(link) {
  const label = squeezed(textOf(link), 200);
  return !!label && String(document.title).startsWith(label) && label === squeezed(document.querySelector("h1")?.textContent, 200).replace(/ ?[¶#]$/, "");
}

// A link to an address is followed as a link, and one to a part of the page only scrolls.
export function leadsNowhere(link, own) {
  const href = attribute(link, "href")?.trim();
  if (/^#?$/.test(href ?? "") && !own && !link.hasAttribute("role") && isOwnTitle(link)) return false;
  if (!href || /^javascript:/i.test(href)) return true;
  if (matches(link, "[role=tab], [aria-expanded], [aria-haspopup], [data-toggle], [data-bs-toggle]")) return true;
  if (!href.startsWith("#") || /^#([/!]|[\w.-]+=)/.test(href)) return false;
  const id = href.slice(1);
  const target = id && (link.getRootNode().getElementById?.(id) ?? document.getElementsByName(id)[0]);
  return target ? !!(own & PRESS) && !(isVisible(target) && (textOf(target) || target.localName === "a")) : id !== "top";
}

// What listens for everything is the root of an app, and no control.
export function ownWays(element) {
  const isRoot = (listened.get(element) & ALL) === ALL && !matches(element, TYPED) && !matches(element, BY_MARKUP);
  return isRoot ? 0 : listened.get(element) | handlersOf(element);
}

// `heard` has the ways in which the element or anything around it listens. `cursor` is one that it does not inherit.
function looksPressable(element, { own, heard, cursor }) {
  const name = element.localName;
  if (HOLDS_CONTROLS.test(name) || (name === "nav" && !own)) return false;
  if (name === "select") return !!(heard & CHANGE);
  if (name === "input") return !!(heard & (PRESS | CHANGE)) && matches(element, BY_MARKUP);
  if (isLink(element)) return (heard & PRESS || matches(element, SCRIPT_LINK)) && leadsNowhere(element, own);
  if (name === "textarea") return false;
  if (matches(element, OPENS_NATIVELY)) return true;
  if (!(heard & PRESS || own & KEY)) return false;
  if (name === "a" || cursor === "pointer" || matches(element, BY_MARKUP)) return true;
  return attribute(element, "tabindex") === "0" && textOf(element).length < 100 && !matches(element, TAKES_FOCUS_TO_BE_READ);
}

function looksHoverable(element, { own, heard, cursor }) {
  // A field is given the focus, and nothing is typed.
  if (matches(element, TYPED)) return !!(own & (FOCUS | PRESS)) && !matches(element, `${BY_MARKUP}, :disabled, [type=file], [type=reset]`);
  const hovers = own & HOVER || (heard & HOVER && (cursor === "help" || element.hasAttribute("data-tooltip")));
  return hovers && !isField(element) && attribute(element, "role") !== "option" && element.localName !== "body" && textOf(element).length < 300;
}
const isLink = (element) => element.localName === "a" && element.hasAttribute("href");
const isField = (element) => element.localName === "select" || element.localName === "input";

// What listens for its parts is no control itself, unless none of them looks like one.
function inPlaceOfParts(element, hasHoverParts) {
  if (isField(element) || isLink(element) || HOLDS_CONTROLS.test(element.localName)) return [];
  const isList = /^(ul|ol|tbody|dl)$/.test(element.localName) && !hasHoverParts && !element.querySelector("a[href]");
  if (isList) return childrenOf(element);
  return textOf(element).length < 1000 && !element.querySelector("main, h1") ? [element] : [];
}

// A mouse hits the innermost element. So a part that has the whole label of a control is that control.
function isSameControl(part, control) {
  return !matches(part, BY_MARKUP) && !!captionOf(part, 1) && captionOf(part, 80) === captionOf(control, 80);
}

// A press of its parts also reaches what lies around them and says no more than they do.
function isWrapperOf(parts, element) {
  if (!parts.length || matches(element, `${BY_MARKUP}, a`)) return false;
  const letters = (each) => textOf(each).replace(/\s/g, "").length;
  const outer = parts.map(([part]) => part).filter((part, at, all) => !all[at - 1]?.contains(part) && letters(part));
  const isWhole = outer.length > 1 || (outer.length === 1 && matches(outer[0], BY_MARKUP));
  return isWhole && outer.reduce((sum, part) => sum + letters(part), 0) >= letters(element);
}

// Most elements of a long page are plain text, and are passed with as few questions as can be.
function isPlain(element, name, walk) {
  if (name === "a" || walk.marked.has(element) || listened.has(element) || handlersOf(element)) return false;
  return rootOf(element) === null && name !== "slot";
}

// Adds to `walk.found` the controls in and under an element, each with a way to work it, in the order of the page.
// `piece` is the link, button or the like that it lies in.
function look(element, walk, heardAbove, cursorAbove, piece) {
  const name = element.localName;
  if (NO_CONTROL.has(name)) return;
  if (listened.has(element)) noteDelegated(element);
  const heard = heardAbove | listened.get(element) | handlersOf(element, (heardAbove & ALL) === ALL);
  const mayHaveCursor = heard & ALL && !piece && !isLink(element) && !(RUNNING_TEXT.has(name) && !hasAttributes(element));
  const cursor = mayHaveCursor ? getComputedStyle(element).cursor : cursorAbove;
  if (cursor === cursorAbove && isPlain(element, name, walk)) {
    for (let child = firstElementIn(element); child; child = nextElementTo(child)) look(child, walk, heard, cursor, piece);
    return;
  }
  const start = walk.found.length;
  const heardWithin = heard | (rootOf(element) ? listened.get(rootOf(element)) : 0);
  const within = piece ?? (matches(element, ONE_PIECE) ? element : null);
  for (const child of drawnIn(element)) look(child, walk, heardWithin, cursor, within);
  const signs = { own: ownWays(element), heard, cursor: cursor === cursorAbove ? null : cursor };
  for (const each of withItsParts(element, signs, piece, walk.found.splice(start))) walk.found.push(each);
}

// `inner` has the controls that were found under the element.
function withItsParts(element, signs, piece, inner) {
  const parts = inner.filter(([, way]) => way === PRESS);
  const hover = parts.length <= 2 && looksHoverable(element, signs) ? [[element, HOVER]] : [];
  const isMerePart = piece && !isField(element) && !isLink(element);
  if (isMerePart ? signs.own & PRESS && piece.localName !== "a" : looksPressable(element, signs)) {
    if (isWrapperOf(parts, element)) return [...hover, ...inner];
    const same = parts.filter(([part]) => isSameControl(part, element));
    const aim = same.at(-1)?.[0];
    if (aim) aims.set(element, aims.get(aim) ?? aim);
    return [...hover, [element, PRESS], ...inner.filter((each) => !same.includes(each))];
  }
  const standIns = signs.own & PRESS && !parts.length && !piece ? inPlaceOfParts(element, inner.length > 0) : [];
  return [...hover, ...standIns.map((each) => [each, PRESS]), ...inner];
}

export function candidates() {
  const roots = allRoots();
  roots.forEach(noteInline);
  for (const target of [document, document.body]) noteDelegated(target);
  const walk = { found: [], marked: new Set(roots.flatMap((root) => [...select(root, MARKED)])) };
  if (pageOf(document)) look(pageOf(document), walk, listened.get(window) | listened.get(document), "auto", null);
  return walk.found.filter(([element, way]) => isAtHand(element, way));
}

// A thin bar, whose cursor points both ways across it. A gallery may show such arrows too, but over its picture.
function isGrip(element, width, height) {
  if (Math.min(width, height) >= WIDEST_GRIP || width === height) return false;
  return (width < height ? /^(col|ew)-resize$/ : /^(row|ns)-resize$/).test(getComputedStyle(element).cursor);
}

export function isAtHand(element, way) {
  if (way === PRESS && matches(element, ":disabled, [aria-disabled=true], .disabled, .disabled > *")) {
    onceDisabled.add(element);
    return false;
  }
  if (!textOf(element).trim() && !matches(element, BY_MARKUP)) {
    // A backdrop only closes, and a stop for the keyboard's focus has no size. A grip is only for dragging.
    const { width, height } = element.getBoundingClientRect();
    if (width >= windowSize.left(window) * 0.9 && height >= windowSize.top(window) * 0.9) return false;
    if (!(width && height) && element.hasAttribute("tabindex")) return false;
    if (isGrip(element, width, height)) return false;
  }
  if (isVisible(element) || labelsOf(element).some(isVisible)) return true;
  // A style sheet may open a menu under the mouse, which no event of ours can do.
  const menu = closest(element, ":is(nav, header) :is(li > :is(ul, div), .dropdown > *)");
  return !!menu && isVisible(menu.parentElement) && !menu.parentElement.querySelector("[aria-expanded]");
}
