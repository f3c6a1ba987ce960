// Notes which elements listen for a press, a hover or a change, also where a library listens in their place.

import { select } from "./natives.js";
import { beforeAccess } from "./realm.js";

export const [PRESS, HOVER, CHANGE, ALL, FOCUS, KEY, TWICE] = [1, 2, 4, 7, 8, 16, 32];
/** @type {(ways: number, names: string) => [string, number][]} */
const allAs = (ways, names) => names.split(" ").map((name) => [name, ways]);
const WAYS = new Map([
  ...allAs(PRESS, "click mousedown mouseup pointerdown pointerup toggle beforetoggle hashchange popstate"),
  ...allAs(HOVER, "mouseenter mouseover pointerenter pointerover"),
  ...allAs(HOVER | FOCUS, "focus focusin"),
  ...allAs(KEY, "keydown keypress keyup"),
  ["dblclick", PRESS | TWICE],
  ...allAs(CHANGE, "change input submit"),
]);
/** @type {WeakMap<object, number>} */
export const listened = new WeakMap(); // for each target, the ways in which it listens
let anyListens = false;
export let listenersAdded = 0;

export function noteListener(type, target) {
  if (!WAYS.has(type) || typeof target !== "object") return;
  const ways = listened.get(target) | WAYS.get(type);
  if (ways !== listened.get(target)) listenersAdded++;
  listened.set(target, ways);
  anyListens ||= WAYS.get(type) !== KEY || target.nodeType === 1;
}
const INLINE =
  "onclick ondblclick onmousedown onpointerdown ontoggle onbeforetoggle onmouseenter onmouseover onfocus " +
  "onchange oninput onsubmit onkeydown onkeypress onkeyup";
for (const owner of [window, Document.prototype, HTMLElement.prototype, SVGElement.prototype]) {
  beforeAccess(owner, `${INLINE} onhashchange`, "set", (name, target) => noteListener(name.slice(2), target ?? window));
}
const WITH_INLINE = INLINE.replace(/\w+/g, "[$&]").replaceAll(" ", ",");
export const SCRIPT_LINK = 'a[href^="javascript:" i]';

export const mayHaveControls = (roots) =>
  anyListens || roots.some((root) => select(root, `${WITH_INLINE}, ${SCRIPT_LINK}`).length);

// React, Svelte and Solid listen at their root, and keep each element's handlers in a property of that element.
const WAYS_OF_PROPS = new Map([
  ...allAs(PRESS, "onClick onMouseDown onPointerDown"),
  ...allAs(HOVER, "onMouseEnter onMouseOver onPointerEnter onPointerMove"),
  ...allAs(KEY, "onKeyDown onKeyPress onKeyUp"),
  ["onFocus", FOCUS],
  ["onDoubleClick", PRESS | TWICE],
]);
let reactProps = null;
export function handlersOf(element, isUnderRoot) {
  if (isUnderRoot) reactProps ??= Object.keys(element).find((key) => /^__react(Props|EventHandlers)\$/.test(key));
  const props = element[reactProps];
  if (!props) return element.__click || element.$$click ? PRESS : 0;
  const prefetches = element.localName === "a" && props.onTouchStart && !props.onMouseLeave && !props.onPointerLeave;
  let ways = 0;
  for (const name in props) if (props[name]) ways |= WAYS_OF_PROPS.get(name) ?? 0;
  return prefetches ? ways & ~HOVER : ways;
}

// jQuery keeps a selector with each handler.
export function noteDelegated(target) {
  try {
    for (const [type, handlers] of Object.entries(window.jQuery?._data(target, "events") ?? {})) {
      for (const { selector } of WAYS.has(type) && !type.startsWith("key") ? handlers : [])
        if (selector && !/^(a|\*)$/.test(selector))
          for (const element of window.jQuery(target).find(selector).get())
            if (!type.startsWith("focus") || element.localName === "input") noteListener(type, element);
    }
  } catch {} // it is some other jQuery
}

export function noteInline(root) {
  for (const element of select(root, WITH_INLINE))
    for (const name of INLINE.split(" ")) if (element.hasAttribute(name)) noteListener(name.slice(2), element);
}
