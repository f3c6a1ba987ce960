// The page as markup: as it stands, shadow roots included, and what it showed before and has since taken away.

import { MAX_CHARS } from "./settings.js";
import { above, attribute, attributeNames, firstIn, nextTo, outerHTML, pageOf, parentOf, rootOf, select } from "./natives.js";
import { isAllEarlier, losesOnlyEarlier, wasEarlier } from "./earlier.js";
import { onNewPage, phase, provoked } from "./phase.js";
import { allElements, allRoots, forgetTree, nameSlots } from "./roots.js";
import { noteGenerated } from "./generated.js";
import { BOX_ATTRIBUTE, markBoxes, sharesItsLine, styledBoxOf } from "./boxes.js";
import { watchForBusy } from "./busy.js";
import { openAddedFrames } from "./waiting.js";
import { noteChanges } from "./late.js";
import { noteGains } from "./outline.js";
import { noteAdded, noteScrolledTo } from "./press.js";
import { escaped } from "./strings.js";

export const gone = { scrolled: new Set(), passing: new Set(), size: 0 };
export let arrivals = 0; // counts text that our scrolling or clicking brought
onNewPage.push(() => {
  for (const seen of [gone.scrolled, gone.passing, textsSeen]) seen.clear();
  gone.size = 0;
});

export const BLOCK = new RegExp(
  "^(html|head|body|title|div|p|li|ul|ol|dl|dt|dd|table|tbody|thead|tfoot|tr|td|th|h[1-6]|" +
    "section|article|main|nav|aside|header|footer|form|pre|blockquote|figure|details)$",
);
export const NO_TEXT = /^(script|style|noscript|template|iframe|link|meta)$/;
const EMPTY = /^(area|br|embed|hr|img|input|wbr)$/;
export const XHTML = "http://www.w3.org/1999/xhtml";

// An element's `attributes` would make a node of each, which takes several times as long.
function opening(element) {
  let tag = `<${element.localName}`;
  for (const name of attributeNames(element)) tag += ` ${name}="${escaped(attribute(element, name) ?? "")}"`;
  return `${tag}>`;
}

export const observer = new MutationObserver((records) => {
  remember(records);
  openAddedFrames(records);
});
export function watch(root) {
  watchForBusy(root);
  observer.observe(root, {
    subtree: true,
    childList: true,
    characterDataOldValue: true,
    attributeOldValue: true,
    attributeFilter: ["href"],
  });
}

/** @param {MutationRecord[]} records */
export function remember(records) {
  noteChanges(records);
  noteGains(records);
  if (provoked() && records.some(bringsText)) arrivals++;
  if (phase.pressing || phase.clicking || phase.looked) noteAdded(records);
  else if (phase.exploring) noteScrolledTo(records);
  if (!phase.pressing) keepWhatIsLost(records);
}

// Undoes a batch of changes on paper, and keeps each block that lost something as it was before them.
function keepWhatIsLost(records) {
  if (!records.some((record) => record.type !== "childList" || record.removedNodes.length)) return;
  const past = { first: new Map(), next: new Map(), data: new Map(), removed: new Set() };
  const blocks = new Set();
  for (const record of records.reverse()) {
    const { type, target, removedNodes } = record;
    const counts = !losesOnlyEarlier(record);
    if (type === "attributes") {
      if (counts && record.oldValue && target.localName === "a") keep(`<a href="${escaped(record.oldValue)}"></a>`);
    } else if (type === "characterData") {
      past.data.set(target, record.oldValue);
      if (counts) blocks.add(blockOf(target));
    } else {
      let previous = record.previousSibling;
      for (const node of [...removedNodes, record.nextSibling]) {
        previous ? past.next.set(previous, node) : past.first.set(target, node);
        previous = node;
      }
      for (const node of removedNodes) past.removed.add(node);
      if (counts && removedNodes.length) blocks.add(blockOf(target));
    }
  }
  for (const block of blocks) {
    if (!block || gone.size > MAX_CHARS) continue;
    const markup = childrenAsTheyWere(block, past, false);
    if (/(^|>)\s*[^<\s]|href=|onclick=/.test(markup)) keep(inItsPlace(block, markup));
  }
}

// With the tags that stand around it, so that --within and --without can tell where it was.
export function inItsPlace(block, markup) {
  for (let node = block; node; node = above(node)) {
    if (node.nodeType === 1) markup = opening(node) + markup + `</${node.localName}>`;
  }
  return markup;
}

function keep(markup) {
  const kept = provoked() ? gone.scrolled : gone.passing;
  if (!kept.has(markup)) (kept.add(markup), (gone.size += markup.length));
}

export function blockOf(node) {
  while (parentOf(node) && !BLOCK.test(node.localName)) {
    if (NO_TEXT.test(node.localName)) return null;
    node = parentOf(node);
  }
  return node;
}

const isGoneAndEarlier = (node, past) =>
  past.data.has(node) ? wasEarlier(node, past.data.get(node)) : past.removed.has(node) && isAllEarlier(node);

export function childrenAsTheyWere(parent, past, whole) {
  let markup = "";
  let node = past.first.has(parent) ? past.first.get(parent) : firstIn(parent);
  // Changes made outside the document go unseen, and can leave the links on paper in a ring.
  const next = () => (past.next.has(node) ? past.next.get(node) : nextTo(node));
  for (const seen = new Set(); node && !seen.has(node); node = next()) {
    seen.add(node);
    const name = node.localName;
    const left = whole || past.removed.has(node);
    if (!past.styled && isGoneAndEarlier(node, past)) continue;
    if (node.nodeType === 3) markup += escaped(past.data.get(node) ?? node.data);
    else if (node.nodeType !== 1 || NO_TEXT.test(name)) continue;
    else if (!left && BLOCK.test(name)) markup += "<br>";
    else if (EMPTY.test(name)) markup += opening(node);
    else {
      const root = rootOf(node);
      const shadow = root ? `<template shadowrootmode="open">${childrenAsTheyWere(root, past, left)}</template>` : "";
      const edge = past.styled && isStyledAsBlock(node) ? "\t\n\t" : "";
      const box = past.styled && styledBoxOf(node);
      const start = box ? `${opening(node).slice(0, -1)} ${BOX_ATTRIBUTE}="${box}">` : opening(node);
      markup += `${start}${edge}${shadow}${childrenAsTheyWere(node, past, left)}${edge}</${name}>`;
    }
  }
  return markup;
}

export const textsSeen = new Set();
// Text that takes the place of other text is news only once, or a label that flips would be news for ever.
function bringsText(record) {
  if (record.type === "attributes" || NO_TEXT.test(record.target.localName)) return false;
  const nodes = record.type === "childList" ? [...record.addedNodes] : [record.target];
  const text = nodes
    .map((node) => (NO_TEXT.test(node.localName) ? "" : node.textContent))
    .join("")
    .trim();
  if (!text) return nodes.some((node) => (node.nodeType === 1 && rootOf(node)) || node.localName === "iframe");
  const appended = record.type === "childList" && !record.removedNodes.length && nodes[0].isConnected;
  return textsSeen.size < textsSeen.add(text).size || appended;
}

// Markup does not tell that a style sheet has made a block of an inline tag, and its words would run into the next.
export function isStyledAsBlock(element) {
  if (BLOCK.test(element.localName) || element.namespaceURI !== XHTML) return false;
  const style = getComputedStyle(element);
  if (!/^(block|flex|grid|list-item|table)/.test(style.display) || style.float !== "none") return false;
  return !!rootOf(element) || element.textContent.length > 1; // headings are also animated letter by letter
}

// Gives the nodes that it has put in. A bare line end would not do, since in some scripts that is no space.
function separateBlocks(elements) {
  return elements.filter((each) => sharesItsLine(each) && isStyledAsBlock(each)).flatMap((element) => {
    const edges = [0, 1].map(() => document.createTextNode("\t\n\t"));
    (rootOf(element) ?? element).prepend(edges[0]);
    (rootOf(element) ?? element).append(edges[1]);
    return edges;
  });
}

// It changes the page, and undoes that only for a page that `goesOn`.
export function snapshot(goesOn) {
  remember(observer.takeRecords());
  forgetTree(); // a frame's scripts may have attached a root here
  const roots = allRoots();
  if (!goesOn) observer.disconnect();
  roots.forEach(noteGenerated);
  const hasSheets = roots.length > 1 || document.styleSheets.length || document.adoptedStyleSheets.length;
  const styled = hasSheets ? allElements() : [];
  const boxes = markBoxes(styled);
  const edges = separateBlocks(styled);
  for (const root of roots) {
    if ("slotAssignment" in root && root.slotAssignment === "manual") nameSlots(root);
    // Such text would end its element early, or never, when the markup is parsed again.
    for (const raw of select(root, "script, style, noscript, iframe")) {
      if (/<!--|<\/(script|style|noscript|iframe)/i.test(raw.textContent)) raw.replaceChildren();
    }
    // What it was relative to may have changed since.
    for (const base of select(root, "base[href]")) base.setAttribute("href", document.baseURI);
    for (const box of select(root, "textarea")) if (box.value !== box.defaultValue) box.defaultValue = box.value;
    for (const field of select(root, "input:not([type=password i], [type=file i])")) {
      if (field.value !== field.defaultValue) field.defaultValue = field.value;
    }
  }
  const page = pageOf(document);
  let html = "";
  if (page) html = roots.length > 1 ? opening(page) + page.getHTML({ shadowRoots: roots.slice(1) }) : outerHTML(page);
  if (goesOn) boxes.forEach((element) => element.removeAttribute(BOX_ATTRIBUTE));
  if (goesOn) (edges.forEach((edge) => edge.remove()), observer.takeRecords());
  return {
    url: document.baseURI,
    xml: document.contentType !== "text/html",
    html: html.slice(0, MAX_CHARS),
    scrolled: [...gone.scrolled],
    passing: [...gone.passing],
    cut: html.length > MAX_CHARS || gone.size > MAX_CHARS,
  };
}
