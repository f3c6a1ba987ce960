// What a reader sees of an element. All of this follows the tree as it is drawn, through shadow roots and slots.

import { above, attribute, firstIn, matches, nextTo, rootOf, select } from "./natives.js";
import { getter, unbound } from "./realm.js";
import { knownRoots } from "./roots.js";
import { roles, squeezed } from "./strings.js";

const ICON_FONT = "[class*=material-icons], [class*=material-symbols]";
const NO_LABEL = `svg, style, script, select, [hidden], ${ICON_FONT}, ${roles("group listbox menu tabpanel")}`;
const NO_PROSE = "svg, style, script";

export const closest = unbound(Element.prototype.closest);
export const textOf = getter(Node.prototype, "textContent");
export const isVisible = (element) => Element.prototype.checkVisibility.call(element, { visibilityProperty: true });
export const classOf = (element) => attribute(element, "class") ?? "";
export const attributes = (element, names) => names.split(" ").map((name) => (element && attribute(element, name)) ?? "");
export const namesOf = (element) => attributes(element, "class id role data-toggle data-bs-toggle data-action").join(" ");

function nodesIn(parent) {
  const found = [];
  for (let node = firstIn(parent); node; node = nextTo(node)) found.push(node);
  return found;
}
function nodesDrawnIn(element) {
  const assigned = element.localName === "slot" ? element.assignedNodes?.() : null;
  return assigned?.length ? assigned : nodesIn(rootOf(element) ?? element);
}
const isElement = (node) => node.nodeType === 1;
export const firstElementIn = getter(Element.prototype, "firstElementChild");
export const nextElementTo = getter(Element.prototype, "nextElementSibling");
export const childrenOf = (parent) => nodesIn(parent).filter(isElement);
export function drawnIn(element) {
  if (element.localName === "slot" || rootOf(element)) return nodesDrawnIn(element).filter(isElement);
  const found = [];
  for (let child = firstElementIn(element); child; child = nextElementTo(child)) found.push(child);
  return found;
}
export const parentElement = (node) => (above(node)?.nodeType === 11 ? above(above(node)) : node.parentElement);
export const drawnAround = (element) => element.assignedSlot ?? parentElement(element);

// The first pieces of an element's text, without the parts that `skipped` selects.
function piecesOf(element, most, skipped) {
  const pieces = [];
  let length = 0;
  const collect = (parent) => {
    for (const node of nodesDrawnIn(parent)) {
      if (length >= most) return;
      const piece = node.nodeType === 3 && squeezed(node.data, most);
      if (piece) length += pieces[pieces.push(piece) - 1].length;
      else if (isElement(node) && !matches(node, skipped)) collect(node);
    }
  };
  collect(element);
  return pieces;
}
export const proseOf = (element, most) => piecesOf(element, most, NO_PROSE).join(" ").slice(0, most);
// A label may be there twice, to be animated or to be read aloud.
export const captionOf = (element, most) => [...new Set(piecesOf(element, most, NO_LABEL))].join(" ").slice(0, most);

// A field's own `labels` walks the whole document for each field. This does so once, for all that asks in one task.
let labelsByField = null;
export function labelsOf(element) {
  if (!labelsByField) {
    labelsByField = Map.groupBy(knownRoots().flatMap((root) => [...select(root, "label")]), (label) => label.control);
    Promise.resolve().then(() => (labelsByField = null));
  }
  return labelsByField.get(element) ?? [];
}

export function labelOf(element) {
  const shown = captionOf(labelsOf(element)[0] ?? element, 80);
  return shown || (element.localName === "input" ? squeezed(element.value, 80) : "");
}

// What a screen reader or a tooltip says.
export function spokenOf(element) {
  const inner = element.querySelector("[aria-label], [title], [alt]");
  const said = [element, inner].flatMap((each) => attributes(each, "aria-label title alt")).find(Boolean);
  const [id] = attributes(element, "aria-labelledby")[0].split(" ");
  const naming = !said && id && element.getRootNode().getElementById?.(id);
  return naming ? captionOf(naming, 80) : squeezed(said, 80);
}

// The names of the pictures on a control, which are in English on sites of any language.
export function iconOf(element) {
  const names = [];
  const collect = (parent) => {
    for (const each of drawnIn(parent)) {
      if (names.length > 40) return;
      names.push(...attributes(each, "class name icon data-icon data-testid"));
      if (matches(each, ICON_FONT)) names.push(textOf(each));
      if (matches(each, "use, img")) names.push(attributes(each, "href xlink:href src").join("").split(/[#/]/).pop());
      collect(each);
    }
  };
  collect(element);
  return squeezed(names.join(" "), 200);
}

// For a control with no label: the nearest text around it.
export function textNear(element) {
  for (let up = 0; element && element !== document.body && up < 6; up++, element = drawnAround(element)) {
    const text = captionOf(element, 40);
    if (text) return text;
  }
  return "";
}
