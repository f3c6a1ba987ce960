// What makes pages alike, for all that scrolling or another width could bring. Python's `sparing.py` compares them.

import { observed } from "./intersections.js";
import { classOf } from "./labels.js";
import { attribute, attributeNames, select } from "./natives.js";
import { onNewPage, phase } from "./phase.js";
import { unbound } from "./realm.js";
import { knownRoots } from "./roots.js";
import { tell } from "./tell.js";
import { NO_TEXT } from "./text.js";

const sourceOf = unbound(Function.prototype.toString);
const FILLED_BY_ID = /^(div|ul|ol|table|tbody)$/; // the ids of headings and sections differ on every page
const PASSING_STATE = /^(class|style|hidden|tabindex|aria-.*)$/;
const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g;

const watchers = new Map(); // the functions that listen to scrolling or to the width, or that observe, and to what
const addresses = new WeakMap(); // of scripts, as at first. A relative one changes with each route.
let isRouted = false;
let isCompared = false;
onNewPage.push(() => {
  watchers.clear();
  [isRouted, isCompared] = [true, false];
});

export const codeOf = (watcher) => (typeof watcher === "function" ? sourceOf(watcher).slice(0, 300) : "");

export function noteWatcher(listener, mediaQuery = "") {
  const watcher = listener?.handleEvent ?? listener;
  if (typeof watcher === "function") watchers.set(watcher, mediaQuery);
}

function isGain({ type, target, addedNodes }) {
  if (type === "attributes") return target.localName === "a";
  const nodes = type === "childList" ? [...addedNodes] : [target];
  return !NO_TEXT.test(target.localName) && nodes.some((node) => !/^(link|meta|style|#comment)$/i.test(node.nodeName));
}

// Tells of each change that may have brought text or a link, unless the page made it by itself.
export function noteGains(records) {
  if (isCompared && !phase.background && records.some(isGain)) tell({ gained: true });
}

// Later classes often name the page, its tags or a passing state.
function sortOf(element) {
  const name = element.localName;
  const id = FILLED_BY_ID.test(name) ? attribute(element, "id") : "";
  const names = attributeNames(element).filter((each) => !PASSING_STATE.test(each));
  return `${name}#${id ?? ""}.${classOf(element).split(" ", 1)} ${names}`;
}

// A script in the page stands for the names that it uses, since its data differ on every page.
function partsOf(script) {
  if (script.src && !addresses.has(script)) addresses.set(script, script.src.split("?")[0]);
  if (script.src) return [addresses.get(script)];
  return /json/.test(script.type) ? [] : (script.text.replace(STRING, "").match(/[a-z_$]\w{2,}/gi) ?? []);
}

export function outline() {
  isCompared = true;
  const parts = new Set();
  for (const root of knownRoots()) {
    for (const element of select(root, ":not(head *, pre *, svg *)")) parts.add(sortOf(element));
    for (const script of select(root, "script")) for (const part of partsOf(script)) parts.add(part);
  }
  for (const target of observed) parts.add(`observed ${target.localName}.${target.classList[0]}`);
  const copies = Map.groupBy(watchers, ([watcher, mediaQuery]) => `${mediaQuery} ${codeOf(watcher)}`);
  // Components share their code for listening, so one more copy of it may be another component.
  // A routed page counts only its own copies, and a loaded one those of the site's header too.
  const listening = [...copies].map(([code, { length }]) => `${isRouted} ${length} ${code}`);
  return [...[...parts].map((part) => part.replace(/\d+/g, "")), ...listening];
}
