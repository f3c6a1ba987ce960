// Tells Python what can be seen of each control. `Facts` in rules/controls.py has the meaning of each field.

import { attribute, matches, parentOf, select } from "./natives.js";
import { knownRoots } from "./roots.js";
import { PRESS, SCRIPT_LINK } from "./listeners.js";
import { onNewPage } from "./phase.js";
import { attributes, captionOf, childrenOf, classOf, closest, drawnAround, iconOf, labelOf, labelsOf, namesOf, parentElement, proseOf, spokenOf, textNear, textOf } from "./labels.js";
import { aims, leadsNowhere, onceDisabled, OPENS_NATIVELY, TYPED } from "./controls.js";
import { roles, squeezed } from "./strings.js";

const WIDGET = `ul, ol, nav, select, fieldset, ${roles("tablist listbox menu radiogroup tree navigation")}`;
export const BOX = `dialog, [aria-modal=true], ${roles("dialog alertdialog")}`;
const SHARED = `header, footer, nav, aside, ${roles("banner contentinfo navigation")}, #header, #footer, .header, .footer`;
const ROW = `tr, li, article, dt, details, ${roles("row treeitem listitem")}`;
const CHOSEN = ":checked, [aria-selected=true], [aria-current]:not([aria-current=false]), .active, .active > *";

// Where an element is, in a way that holds when the page draws it anew.
function addressOf(element, known) {
  const parent = element && parentElement(element);
  if (!parent) return "";
  if (!known.has(element)) {
    const counts = new Map();
    for (const each of childrenOf(parentOf(element))) {
      const name = each.localName + classOf(each).split(" ")[0];
      counts.set(name, (counts.get(name) ?? 0) + 1);
      known.set(each, `${addressOf(parent, known)}/${each.localName}${counts.get(name)}`);
    }
  }
  return known.get(element);
}

function isBox(element) {
  if (matches(element, BOX)) return true;
  const named = /cookie|consent|gdpr|age-?(gate|check|verif)/i.test(classOf(element) + attribute(element, "id"));
  const floats = named || getComputedStyle(element).position === "fixed";
  if (floats) return textOf(element).length < 3000 && (named || !element.querySelector("main"));
  // A bar above or below the page.
  const text = element.parentElement === document.body ? textOf(element) : "";
  return text.length < 600 && /cookie.*[.。]/is.test(text) && !matches(element, `main, article, ${SHARED}, :has(main, h1, img)`);
}

// The dialog or banner that an element is in.
function boxOf(element, known) {
  if (!element || element === document.body) return null;
  if (!known.has(element)) known.set(element, boxOf(drawnAround(element), known) ?? (isBox(element) ? element : null));
  return known.get(element);
}

// What holds a control and its like.
function widgetOf(element) {
  const parent = parentElement(element);
  const near = closest(element, WIDGET);
  if (near && ([element, parent, parent?.parentElement].includes(near) || near.hasAttribute("role"))) return near;
  const isNumberInACell = parent && matches(parent, "td") && /^\d+$/.test(squeezed(textOf(parent), 9));
  return isNumberInACell ? parent.parentElement : parent;
}

function selectorOf(element) {
  if (element.id) return `#${CSS.escape(element.id)}`;
  return element.localName + [...element.classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`).join("");
}

// For --click, which presses every match and judges nothing. With `asRow`, its like beside it may match too.
export function selectorFor(element, asRow) {
  const roots = knownRoots();
  const isWanted = (each) => each === element || (asRow && widgetOf(each) === widgetOf(element));
  let selector = "";
  for (let node = element; node; node = node.parentElement) {
    const place = childrenOf(parentOf(node)).indexOf(node) + 1;
    const isCommon = asRow && !node.contains(widgetOf(element));
    const tail = selector && ` > ${selector}`;
    const forms = [selectorOf(node) + tail, ...(isCommon ? [] : [`${node.localName}:nth-child(${place})${tail}`])];
    const enough = forms.find((each) => roots.every((root) => [...select(root, each)].every(isWanted)));
    if (enough) return enough;
    selector = forms.at(-1);
  }
  return null;
}

function formSentBy({ form, type }) {
  if (!form || !/^(submit|image)$/.test(type)) return "";
  return form.querySelector(TYPED) ? "typing" : attribute(form, "method")?.toLowerCase() || "get";
}

// What the fields of a form for searching show is the same wherever it stands.
const isSearch = (form) =>
  !!form && !/post/i.test(attribute(form, "method")) && !!form.querySelector(TYPED) && !form.querySelector("main, h1, table, [role=tab]") && textOf(form).length < 2000;

// A manual's menu may stand in `main`, beside the article.
function isShared(element) {
  const ownPart = closest(element, "nav") ? "article" : "main, article, [role=main]";
  return (!!closest(element, SHARED) && !closest(element, ownPart)) || isSearch(closest(element, "form"));
}

function isExpanded(element) {
  const state = attribute(element, "aria-expanded");
  if (element.localName === "summary" && !state) return !!parentElement(element)?.open;
  // The arrow of a tree's node has the state of that node.
  const isArrow = !state && /expand|switch|caret|toggle|arrow/i.test(classOf(element));
  if (isArrow && closest(element, "[role=treeitem]")?.ariaExpanded === "true") return true;
  return { true: true, false: false }[state] ?? null;
}

const numbered = []; // weakly, or all that a press has replaced would stay in memory
export const elementOf = (number) => numbered[number]?.deref();
let numbers = new WeakMap();
onNewPage.push(() => {
  numbered.length = 0;
  numbers = new WeakMap();
});
function numberOf(element) {
  if (!numbers.has(element)) numbers.set(element, numbered.push(new WeakRef(element)) - 1);
  return numbers.get(element);
}

function remembering(work) {
  const known = new Map();
  return (element) => (!element ? "" : (known.get(element) ?? known.set(element, work(element)).get(element)));
}

// The elements whose text is among a control's facts.
export const surroundingsOf = (element) => [widgetOf(element), closest(element, ROW) ?? parentElement(element), closest(element, BOX)];

// Gives a function from a control to its facts. What controls share is worked out once.
export function describer() {
  const [addresses, boxes] = [new Map(), new Map()];
  const textBeside = remembering((widget) => proseOf(widget, 200));
  const textOfRow = remembering((row) => captionOf(row, 40));
  const textOfBox = remembering((box) => `${squeezed(namesOf(box), 200)}\n${proseOf(box, 600)}`);
  const namesAround = remembering((each) => `${namesOf(each)} ${each.ariaLabel ?? ""}`);
  return (element) => {
    const [parent, widget, label] = [parentElement(element), widgetOf(element), labelOf(element)];
    const table = widget?.localName === "tr" ? closest(widget, "table") : null; // it may be a calendar
    const host = element.getRootNode().host;
    return {
      number: numberOf(element),
      tag: element.localName === "input" ? element.type : element.localName,
      role: attribute(element, "role") ?? "",
      label,
      spoken: spokenOf(element),
      near: label ? "" : textNear(element),
      icon: iconOf(element),
      names: squeezed(`${namesOf(element)} ${namesOf(element.firstElementChild)} ${attributes(element, "rel aria-current").join(" ")}`, 300),
      code: squeezed(attribute(element, matches(element, SCRIPT_LINK) ? "href" : "onclick"), 200),
      around: squeezed([...[parent, widget, widget?.parentElement, table, formSentBy(element) && element.form].map(namesAround), host?.localName].join(" "), 400),
      beside: textBeside(widget),
      widget: addressOf(widget, addresses),
      kind: `${element.localName}.${classOf(element).split(" ")[0]}`,
      selector: selectorOf(element),
      row: textOfRow(closest(element, ROW) ?? parent),
      expanded: isExpanded(element),
      toggles: element.hasAttribute("aria-pressed"),
      popup: !/^(false)?$/.test(attribute(element, "aria-haspopup") ?? "") || matches(element, OPENS_NATIVELY),
      was_disabled: onceDisabled.has(element),
      selected: matches(element, CHOSEN) || (aims.has(element) && matches(aims.get(element), CHOSEN)),
      submits: formSentBy(element),
      link: element.localName === "a" && !leadsNowhere(element, PRESS),
      box: textOfBox(boxOf(element, boxes)),
      shared: isShared(element) || labelsOf(element).some(isShared),
    };
  };
}
