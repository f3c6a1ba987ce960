// Lists the page's controls for Python, and after that only what has changed about them.

import { listen } from "./realm.js";
import { above } from "./natives.js";
import { knownRoots } from "./roots.js";
import { matching } from "./explore.js";
import { HOVER, listenersAdded, PRESS } from "./listeners.js";
import { candidates, isAtHand } from "./controls.js";
import { describer, surroundingsOf } from "./facts.js";
import { squeezed } from "./strings.js";

const { stringify } = JSON;
let isStale = true;
let listenersAtLastLook = 0;
const changes = new MutationObserver(noteChanged);
const changed = { nodes: new Set(), marked: new Set(), filled: new Set() }; // the last two with all that holds them
let described = new Map(); // each element's facts at the last look
const told = new Map(); // the facts of a control as Python has them, and their place in the order of telling

export function forgetControls() {
  isStale = true;
}

function noteChanged(records) {
  for (const { type, target } of records) {
    isStale = true;
    changed.nodes.add(target);
    const holders = type === "attributes" ? changed.marked : changed.filled;
    for (let node = target; node && !holders.has(node); node = above(node)) holders.add(node);
  }
}

// The state of a field, the target of a link and what fills a slot can change with no change near them.
function isUntouched(element, surroundings) {
  if (/^(a|input|select)$/.test(element.localName) || element.getRootNode() !== document) return false;
  if (changed.marked.has(element) || [element, ...surroundings].some((each) => changed.filled.has(each))) return false;
  for (let node = element; node; node = above(node)) if (changed.nodes.has(node)) return false;
  return true;
}

// Whether anything has happened since the last look that may have changed the controls.
function hasChanged() {
  noteChanged(changes.takeRecords());
  return isStale || listenersAdded > listenersAtLastLook;
}

function watchForChanges() {
  for (const root of knownRoots()) changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const type of ["transitionend", "animationend", "toggle", "hashchange", "load", "resize"]) {
    listen(window, type, forgetControls, true);
    listen(document, type, forgetControls, true);
  }
  for (const each of Object.values(changed)) each.clear();
  [isStale, listenersAtLastLook] = [false, listenersAdded];
}

const asText = (facts) => stringify(Object.setPrototypeOf(facts, null));

// Each option of a select is a control.
function textsOf(element, facts) {
  if (element.localName !== "select") return [asText(facts)];
  const options = [...element.options].filter((option) => !option.disabled);
  return options.map(({ index, label, selected }) => asText({ ...facts, option: index, label: squeezed(label, 80), selected }));
}

// As JSON. To work them out is most of what a look costs, so it is done only near what has changed.
function factsOfAll(selector) {
  const named = new Set(selector ? matching(selector).filter((each) => isAtHand(each, PRESS)) : []);
  const all = [...candidates().filter(([element]) => !named.has(element)), ...[...named].map((each) => [each, PRESS])];
  const [describe, earlier] = [describer(), described];
  described = new Map();
  return all.flatMap(([element, way]) => {
    let known = described.get(element) ?? earlier.get(element);
    if (!known || !(described.has(element) || isUntouched(element, known.surroundings)))
      known = { facts: describe(element), surroundings: surroundingsOf(element), texts: {} };
    described.set(element, known);
    const [hovers, isNamed] = [way === HOVER, named.has(element)];
    return (known.texts[`${hovers} ${isNamed}`] ??= textsOf(element, { ...known.facts, hovers, named: isNamed }));
  });
}

// `selector` names further controls, whatever they look like. Gives null if they are as they were, unless it is the
// `first` look. `fresh` has the facts that were not told before, and `found` each control's place among all told.
export function controls(selector, first) {
  if (!hasChanged() && !first) return null;
  if (first) for (const each of [told, described]) each.clear();
  const fresh = [];
  const found = factsOfAll(selector).map((text) => {
    if (!told.has(text)) {
      told.set(text, told.size);
      fresh.push(text);
    }
    return told.get(text);
  });
  watchForChanges();
  return { url: origin === "null" ? document.baseURI : origin, fresh: `[${fresh.join()}]`, found };
}
