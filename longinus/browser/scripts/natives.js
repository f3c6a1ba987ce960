// What the browser gave us, before the page can replace it or hide it behind an element's name.
// The files of this folder are joined into one function, which runs before any script of the page.

const { Map, Set, WeakSet, Promise, Proxy, Math, Object, Reflect, String, navigation, getComputedStyle } = window;
const { HTMLImageElement, HTMLMediaElement, IntersectionObserver, Event, PointerEvent, WheelEvent, KeyboardEvent } = window;

const unbound = (method) => Function.call.bind(method);
const getter = (owner, name) => unbound(Object.getOwnPropertyDescriptor(owner, name).get);
const listen = unbound(EventTarget.prototype.addEventListener);
const dispatch = unbound(EventTarget.prototype.dispatchEvent);
const matches = unbound(Element.prototype.matches);
const nativeObserve = unbound(IntersectionObserver.prototype.observe);
const parentOf = getter(Node.prototype, "parentNode");
const firstIn = getter(Node.prototype, "firstChild");
const nextTo = getter(Node.prototype, "nextSibling");
const attributesOf = getter(Element.prototype, "attributes");
const rootOf = getter(Element.prototype, "shadowRoot");
const outerHTML = getter(Element.prototype, "outerHTML");
const pageOf = getter(Document.prototype, "documentElement");
const windowSize = { top: getter(window, "innerHeight"), left: getter(window, "innerWidth") };
const above = (node) => parentOf(node) ?? (node.nodeType === 11 ? node.host : null);

const selectInDocument = unbound(Document.prototype.querySelectorAll);
const selectInRoot = unbound(DocumentFragment.prototype.querySelectorAll);
const select = (root, selector) => (root === document ? selectInDocument : selectInRoot)(root, selector);

const binding = window[BINDING];
delete window[BINDING];
const { stringify } = JSON;
// Old libraries give every array a `toJSON`.
const bare = (_, value) => {
  for (const item of typeof value === "object" ? Object.values(value ?? {}) : []) {
    if (item && typeof item === "object") Object.setPrototypeOf(item, null);
  }
  return value;
};
const tell = (news) => binding(stringify(Object.setPrototypeOf(news, null), bare));

// Calls `notice` ahead of each call of the named functions.
function before(owner, names, notice) {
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
function beforeAccess(owner, names, way, notice) {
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
