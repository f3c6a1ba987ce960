// What a reader does without meaning to: moves the mouse a little, and stays a while on a page that is still blank.

import { dispatch, firstIn, matches, nextTo, pageOf, rootOf } from "./natives.js";
import { phase } from "./phase.js";
import { later } from "./timers.js";

export let greetings = 0;
export let owesGreeting = false;

// Many pages hold their scripts back until the first sign of a reader.
export function awaitsReader(target) {
  const isWholePage = [window, document, pageOf(document), document.body].includes(target);
  if (!isWholePage || owesGreeting || greetings >= 3 || phase.exploring) return;
  owesGreeting = true;
  if (phase.loadedAt !== null) later(greet);
}

export function greet() {
  if (!owesGreeting) return;
  greetings++;
  const fire = (Kind, types, more) => {
    for (const type of types.split(" "))
      dispatch(document.body ?? document, new Kind(type, { bubbles: true, composed: true, view: window, ...more }));
  };
  // Some wait for a second move, since a browser sends the first by itself.
  for (const at of [300, 310])
    fire(PointerEvent, "pointerover mouseover pointermove mousemove", { clientX: at, clientY: at, movementX: 10 });
  fire(WheelEvent, "wheel", { deltaY: 0 });
  fire(KeyboardEvent, "keydown keyup", { key: "Shift", code: "ShiftLeft", keyCode: 16 });
  owesGreeting = false;
}

const FURNITURE = "nav, header, footer, aside, script, style, noscript, template, [role=navigation]";

// Whether it shows next to no text between its menus and its footer.
export function isBare(root = document.body) {
  let left = 150;
  const count = (parent) => {
    for (let node = firstIn(parent); node && left > 0; node = nextTo(node)) {
      if (node.nodeType === 3) left -= node.data.trim().length;
      else if (node.nodeType === 1 && !matches(node, FURNITURE)) (count(node), rootOf(node) && count(rootOf(node)));
    }
  };
  if (root) count(root);
  return left > 0 && window === top;
}
