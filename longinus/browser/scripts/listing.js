// Lists the page's controls for Python, and after that only what has changed about them.

import { listen } from "./realm.js";
import { knownRoots } from "./roots.js";
import { matching } from "./explore.js";
import { HOVER, listenersAdded, PRESS } from "./listeners.js";
import { squeezed } from "./labels.js";
import { candidates, isAtHand } from "./controls.js";
import { describer } from "./facts.js";

const { stringify } = JSON;
let isStale = true;
let listenersAtLastLook = 0;
const changes = new MutationObserver(forgetControls);
const told = new Map(); // the facts of a control as Python has them, and their place in the order of telling

export function forgetControls() {
  isStale = true;
  changes.disconnect();
}

// Whether anything has happened since the last look that may have changed the controls.
function hasChanged() {
  if (changes.takeRecords().length || listenersAdded > listenersAtLastLook) forgetControls();
  return isStale;
}

function watchForChanges() {
  for (const root of knownRoots()) changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const type of ["transitionend", "animationend", "toggle", "hashchange", "load", "resize"]) {
    listen(window, type, forgetControls, true);
    listen(document, type, forgetControls, true);
  }
  [isStale, listenersAtLastLook] = [false, listenersAdded];
}

// Each option of a select is a control.
function factsOfAll(selector) {
  const named = new Set(selector ? matching(selector).filter((each) => isAtHand(each, PRESS)) : []);
  const all = [...candidates().filter(([element]) => !named.has(element)), ...[...named].map((each) => [each, PRESS])];
  const describe = describer();
  return all.flatMap(([element, way]) => {
    const facts = { ...describe(element), hovers: way === HOVER, named: named.has(element) };
    if (element.localName !== "select") return [facts];
    const options = [...element.options].filter((option) => !option.disabled);
    return options.map(({ index, label, selected }) => ({ ...facts, option: index, label: squeezed(label, 80), selected }));
  });
}

// `selector` names further controls, whatever they look like. Gives null if they are as they were, unless it is the
// `first` look. `fresh` has the facts that were not told before, and `found` each control's place among all told.
export function controls(selector, first) {
  if (first) told.clear();
  else if (!hasChanged()) return null;
  const fresh = [];
  const found = factsOfAll(selector).map((facts) => {
    const text = stringify(Object.setPrototypeOf(facts, null));
    if (!told.has(text)) {
      told.set(text, told.size);
      fresh.push(text);
    }
    return told.get(text);
  });
  watchForChanges();
  return { url: origin === "null" ? document.baseURI : origin, fresh: `[${fresh.join()}]`, found };
}
