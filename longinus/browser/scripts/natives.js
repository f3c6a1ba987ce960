// What the browser gave a document, before the page can replace it or hide it behind an element's name.
// The built-in names that this exports stand in for the window's own in every module, with no import.

import { getter, unbound } from "./realm.js";

export const { navigation, getComputedStyle } = window;
export const { HTMLImageElement, HTMLMediaElement, IntersectionObserver, PointerEvent, WheelEvent, KeyboardEvent } = window;

export const attribute = unbound(Element.prototype.getAttribute);
export const attributeNames = unbound(Element.prototype.getAttributeNames);
export const dispatch = unbound(EventTarget.prototype.dispatchEvent);
export const matches = unbound(Element.prototype.matches);
export const nativeObserve = unbound(IntersectionObserver.prototype.observe);
export const parentOf = getter(Node.prototype, "parentNode");
export const firstIn = getter(Node.prototype, "firstChild");
export const nextTo = getter(Node.prototype, "nextSibling");
export const attributesOf = getter(Element.prototype, "attributes");
export const rootOf = getter(Element.prototype, "shadowRoot");
export const outerHTML = getter(Element.prototype, "outerHTML");
export const pageOf = getter(Document.prototype, "documentElement");
export const windowSize = { top: getter(window, "innerHeight"), left: getter(window, "innerWidth") };
export const above = (node) => parentOf(node) ?? (node.nodeType === 11 ? node.host : null);

const selectInDocument = unbound(Document.prototype.querySelectorAll);
const selectInRoot = unbound(DocumentFragment.prototype.querySelectorAll);
export const select = (root, selector) => (root === document ? selectInDocument : selectInRoot)(root, selector);
