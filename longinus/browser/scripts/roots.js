// Shadow roots. A closed one is out of every script's reach, so each is made open and only looks closed to the page.

import { rootOf, select } from "./natives.js";
import { watch } from "./text.js";
import { before } from "./realm.js";
import { opened } from "./strings.js";

const closedRoots = new WeakSet();
const watchedRoots = new Set();

let walked = null; // the roots and their elements, until any of them gains or loses a node
const changes = new MutationObserver(forgetTree);

export function forgetTree() {
  walked = null;
  changes.disconnect();
}

function noticed(root) {
  if (root && !watchedRoots.has(root)) (watchedRoots.add(root), watch(root), (walked = null));
  return root;
}

const nativeAttachShadow = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  noticed(rootOf(this)); // one that the parser made is about to be emptied
  const closed = options?.mode === "closed";
  const root = nativeAttachShadow.call(this, closed ? { __proto__: options, mode: "open" } : options);
  if (closed) closedRoots.add(root);
  return noticed(root);
};
Object.defineProperty(Element.prototype, "shadowRoot", {
  get() {
    const root = noticed(rootOf(this));
    return closedRoots.has(root) ? null : root;
  },
});
Object.defineProperty(ShadowRoot.prototype, "mode", {
  get() {
    return closedRoots.has(this) ? "closed" : "open";
  },
});

for (const owner of [Element.prototype, ShadowRoot.prototype, Document.prototype, Document]) {
  before(owner, "setHTMLUnsafe parseHTMLUnsafe write writeln", (_name, _self, args) => {
    if (typeof args[0] === "string") args[0] = opened(args[0]);
  });
}

const inline = window !== top && document.URL === "about:srcdoc" && window.frameElement?.getAttribute("srcdoc");
if (inline && opened(inline) !== inline) frameElement.setAttribute("srcdoc", opened(inline));

// The same as `allRoots` with no walk, but for those that the parser has made since the last one.
export const knownRoots = () => [document, ...[...watchedRoots].filter((root) => root.isConnected)];

function walk() {
  const [roots, elements] = [[document], []];
  for (const root of roots) {
    changes.observe(root, { subtree: true, childList: true });
    const inRoot = select(root, "*");
    for (let at = 0, count = inRoot.length; at < count; at++) {
      const element = inRoot[at];
      elements.push(element);
      if (rootOf(element)) roots.push(noticed(rootOf(element)));
    }
  }
  return { roots, elements };
}

// The parser attaches a root with no change that could be observed.
function tree() {
  const isStale = changes.takeRecords().length || walked?.roots[0] !== document || document.readyState === "loading";
  if (isStale) walked = walk();
  return walked;
}

// The document and every shadow root in it.
export const allRoots = () => tree().roots;
export const allElements = () => tree().elements;

// Markup can only say by name what a script has put in a slot by hand.
export function nameSlots(root) {
  select(root, "slot").forEach((slot, number) => {
    slot.name = `slot-${number}`;
    for (const node of slot.assignedNodes()) {
      const holder = node.nodeType === 1 ? node : document.createElement("span");
      if (holder !== node) (node.replaceWith(holder), holder.append(node));
      holder.slot = slot.name;
    }
  });
}
