// What a document held when its router was led to another page. As that goes, it is no text of the new page.

let earlier = null; // each link, and each text node with what it said

function* textsAndLinks(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  for (let node = root; node; node = walker.nextNode()) if (node.nodeType === 3 || node.localName === "a") yield node;
}

export function markEarlier(roots) {
  earlier = new WeakMap();
  for (const root of roots) for (const node of textsAndLinks(root)) earlier.set(node, node.data);
}

export const wasEarlier = (node, data) => !!earlier?.has(node) && earlier.get(node) === data;

export function isAllEarlier(root) {
  if (!earlier) return false;
  for (const node of textsAndLinks(root)) if (!wasEarlier(node, node.data) && node.data?.trim() !== "") return false;
  return true;
}

// Whether a change has taken away nothing but what an earlier page left.
export function losesOnlyEarlier({ type, target, oldValue, removedNodes }) {
  if (!earlier) return false;
  if (type === "childList") return removedNodes.length > 0 && [...removedNodes].every(isAllEarlier);
  return wasEarlier(target, type === "characterData" ? oldValue : undefined);
}
