// What the browser gave us, before the page can replace it or hide it behind an element's name.
// The built-in names that this exports stand in for the window's own in every module, with no import.

export const { Map, Set, WeakSet, Promise, Proxy, Math, Object, Reflect, String, navigation, getComputedStyle } = window;
export const { HTMLImageElement, HTMLMediaElement, IntersectionObserver, Event, PointerEvent, WheelEvent, KeyboardEvent } = window;

export const unbound = (method) => Function.call.bind(method);
export const getter = (owner, name) => unbound(Object.getOwnPropertyDescriptor(owner, name).get);
export const listen = unbound(EventTarget.prototype.addEventListener);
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

// Calls `notice` ahead of each call of the named functions.
export function before(owner, names, notice) {
  for (const name of names.split(" ")) {
    const original = owner?.[name];
    if (typeof original !== "function") continue;
    owner[name] = new Proxy(original, {
      apply: (target, self, args) => (notice(name, self, args), Reflect.apply(target, self, args)),
      construct: (target, args, kind) => (notice(name, null, args), Reflect.construct(target, args, kind)),
    });
  }
}

// The same for a property; `way` is "get" or "set".
export function beforeAccess(owner, names, way, notice) {
  for (const name of names.split(" ")) {
    const property = owner && Object.getOwnPropertyDescriptor(owner, name);
    const original = property?.[way];
    if (!original) continue;
    property[way] = function (...args) {
      notice(name, this);
      return original.apply(this, args);
    };
    Object.defineProperty(owner, name, property);
  }
}
