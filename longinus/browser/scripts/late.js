// What a document shows only once its clock is run ahead, or at a phone's width.

import { noteChange } from "./clock.js";
import { mayHaveMoved } from "./drawing.js";
import { onNewPage, phase } from "./phase.js";
import { takeMarkup, unpressed } from "./press.js";
import { NO_TEXT, snapshot } from "./text.js";

const WORD = /\p{L}+/gu;
let known = ""; // all that has come or gone since its clock was first run ahead
let wasMuted = false;
onNewPage.push(() => (known = ""));

// As with a control that only shows, nothing that a timer sends on a socket leaves the page.
export function setAhead(isAhead) {
  if (isAhead === phase.ahead) return;
  phase.ahead = isAhead;
  if (isAhead) wasMuted = phase.muted;
  phase.muted = isAhead || wasMuted;
}

const textOf = (node) => (NO_TEXT.test(node.localName ?? node.parentNode?.localName) ? "" : node.textContent);

function learn(text) {
  const isNew = !known.includes(text) && !!text.match(WORD)?.some((word) => !known.includes(word));
  if (isNew) known += ` ${text}`;
  return isNew;
}

function bringsWords({ type, target, oldValue, addedNodes, removedNodes }) {
  const isText = type === "characterData";
  for (const text of isText ? [oldValue] : [...removedNodes].map(textOf)) learn(text);
  return (isText ? [target] : [...addedNodes]).map(textOf).filter(learn).length > 0;
}

export function noteChanges(records) {
  if (!records.length) return;
  noteChange(phase.ahead && records.filter(bringsWords).length > 0);
  mayHaveMoved();
}

// Ends a run ahead. A document that has come since we looked at the page is new as a whole.
export function endRunAhead() {
  setAhead(false);
  if (phase.looked || phase.pressing) {
    const { url, markup } = takeMarkup();
    return { url, markup: [...unpressed.splice(0), ...markup] };
  }
  phase.looked = true;
  const { url, html, passing, scrolled } = snapshot(true);
  return { url, markup: [html, ...passing, ...scrolled] };
}
