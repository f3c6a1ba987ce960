// A frame that waits for consent keeps its address in a `data-` attribute. We load it, and consent to nothing.

import { attributesOf } from "./natives.js";
import { unbound } from "./realm.js";

const NAMES_A_SOURCE = /src|source|url|href/;
const NAMES_ANOTHER_THING = /poster|thumb|image|img|placeholder|preview|privacy|policy/;
const STAND_IN = /^\s*$|^(about|data|javascript):|\.(gif|png|svg|jpe?g|mp4)(\?|$)|blank|consent|placeholder/i;
const openedFrames = new WeakSet();

function awaitedAddress(frame) {
  const data = [...attributesOf(frame)].filter(({ name }) => /^data-/.test(name) && !NAMES_ANOTHER_THING.test(name));
  const sources = data.filter(({ name, value }) => NAMES_A_SOURCE.test(name) && value.trim());
  const isWhole = ({ value }) => /^(https?:)?\/\/\S+$/i.test(value);
  const isRelative = ({ name, value }) => name.endsWith("src") || /[./]/.test(value);
  const found = sources.find(isWhole) ?? sources.find(isRelative) ?? data.find(isWhole);
  return found && !/^\s*(?!https?:)[a-z]+:/i.test(found.value) ? found.value : null;
}

// One of a pixel or less is a tracker, which has nothing to read.
const isTracker = (frame) =>
  ["width", "height"].some((side) => /^[01](px)?$/.test(frame.getAttribute(side) ?? frame.style[side]));

export function openWaitingFrames(frames) {
  for (const frame of frames) {
    const shown = frame.getAttribute("src") ?? "";
    if (!STAND_IN.test(shown) || frame.srcdoc || openedFrames.has(frame) || isTracker(frame)) continue;
    const address = awaitedAddress(frame);
    if (!address || address === shown) continue;
    openedFrames.add(frame);
    frame.loading = "eager";
    frame.src = address;
  }
}

const selectInElement = unbound(Element.prototype.querySelectorAll);

export function openAddedFrames(records) {
  if (document.readyState === "loading") return;
  for (const node of records.flatMap((record) => [...record.addedNodes])) {
    if (node.localName === "iframe") openWaitingFrames([node]);
    else if (node.nodeType === 1 && node.firstElementChild) openWaitingFrames(selectInElement(node, "iframe"));
  }
}
