// What the style sheets do to words that share a line. It goes into an attribute, where the extractor looks.

import { matches, parentOf } from "./natives.js";
import { BLOCK, isStyledAsBlock, NO_TEXT, XHTML } from "./text.js";

export const BOX_ATTRIBUTE = "data-longinus-box";
const SIDES = ["marginLeft", "marginRight", "paddingLeft", "paddingRight"];

const isBlank = (node) => node.nodeType === 8 || (node.nodeType === 3 && !node.data.trim());
const isInLine = (node) => !!node && !BLOCK.test(node.localName) && !NO_TEXT.test(node.localName);

function neighbour(element, side) {
  let node = element[side];
  while (node?.nodeType && isBlank(node)) node = node[side];
  return node;
}

// False for one that is all there is in a block, as most links of a menu are.
export function sharesItsLine(element) {
  let node = element;
  const isAlone = () => !neighbour(node, "previousSibling") && !neighbour(node, "nextSibling");
  while (node?.nodeType === 1 && isInLine(node) && isAlone()) node = parentOf(node);
  return !/^(li|p|td|th|h[1-6])$/.test(node?.localName);
}

const ENDS_A_WORD = /[^\s([“‘"']/;
const STARTS_A_WORD = /[\p{L}\p{N}\p{Sc}]/u;
const touch = (left, right) =>
  !!(left && right) &&
  ENDS_A_WORD.test(left.textContent.at(-1) ?? " ") &&
  STARTS_A_WORD.test(right.textContent[0] ?? " ");

function isHidden(element, style) {
  // One call answers for most elements, where each property of a style costs as much.
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) {
    if (style.display === "none" || style.visibility !== "visible" || style.opacity === "0") return true;
  }
  if (style.position !== "absolute") return false;
  // These keep a note for screen readers.
  return style.clip !== "auto" || style.clipPath !== "none" || parseFloat(style.left) < -99;
}

function hasRoomBeside(element, style) {
  if (style.float !== "none" || /block/.test(style.display)) return true;
  if (SIDES.some((side) => parseFloat(style[side]) > 0)) return true;
  return ["::before", "::after"].some((side) => getComputedStyle(element, side).content !== "none");
}

// Reading a style costs more than all else here, so only an element that stands amid text is asked.
export function styledBoxOf(element) {
  const name = element.localName;
  if (element.namespaceURI !== XHTML || NO_TEXT.test(name) || name === "form") return "";
  const isAmid = isInLine(neighbour(element, "previousSibling")) || isInLine(neighbour(element, "nextSibling"));
  const isLeaf = name === "div" && !element.firstElementChild;
  if (!(isAmid || isLeaf) || matches(element, "pre *")) return "";
  const style = getComputedStyle(element);
  if (isHidden(element, style) || (name === "span" && style.fontSize === "0px")) return "hidden";
  if (BLOCK.test(name)) return style.display.startsWith("inline") ? "inline" : "";
  const [left, right] = [element.previousSibling, element.nextSibling].map((node) => isInLine(node) && node);
  const isGlued = element.textContent ? touch(left, element) || touch(element, right) : touch(left, right);
  return isGlued && !isStyledAsBlock(element) && hasRoomBeside(element, style) ? "apart" : "";
}

// Gives the elements that it has marked.
export function markBoxes(elements) {
  const boxes = elements.map((element) => [element, styledBoxOf(element)]).filter(([, box]) => box);
  for (const [element, box] of boxes) element.setAttribute(BOX_ATTRIBUTE, box);
  return boxes.map(([element]) => element);
}
