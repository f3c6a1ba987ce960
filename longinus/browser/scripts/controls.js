// Finds what a reader could press, and says what can be seen of each. Which of them to press is decided in Python.

const [PRESS, HOVER, CHANGE, ALL] = [1, 2, 4, 7];
const WAYS = new Map([
  ..."click mousedown mouseup pointerdown pointerup toggle hashchange popstate".split(" ").map((type) => [type, PRESS]),
  ..."mouseenter mouseover pointerenter pointerover focus focusin".split(" ").map((type) => [type, HOVER]),
  ..."change input submit".split(" ").map((type) => [type, CHANGE]),
]);
const listened = new WeakMap(); // for each target, the ways in which it listens
let anyListens = false;

function noteListener(type, target) {
  if (!WAYS.has(type) || typeof target !== "object") return;
  listened.set(target, listened.get(target) | WAYS.get(type));
  anyListens = true;
}
const INLINE = "onclick onmousedown onpointerdown ontoggle onmouseenter onmouseover onfocus onchange oninput onsubmit";
for (const owner of [window, Document.prototype, HTMLElement.prototype, SVGElement.prototype]) {
  beforeAccess(owner, `${INLINE} onhashchange`, "set", (name, target) => noteListener(name.slice(2), target ?? window));
}
const WITH_INLINE = INLINE.replace(/\w+/g, "[$&]").replaceAll(" ", ",");
const SCRIPT_LINK = 'a[href^="javascript:" i]';

const mayHaveControls = (roots) =>
  anyListens || roots.some((root) => select(root, `${WITH_INLINE}, ${SCRIPT_LINK}`).length);

const roles = (names) => names.replace(/\w+/g, "[role=$&]").replaceAll(" ", ",");
const BY_MARKUP =
  "button, summary, select, input:is([type=button], [type=radio], [type=checkbox], [type=submit], [type=image]), " +
  `${roles("button tab treeitem option radio switch checkbox combobox menuitem menuitemradio menuitemcheckbox link")}, ` +
  "[aria-expanded], [aria-haspopup], [aria-controls], [data-toggle], [data-bs-toggle], [data-action]";
const ONE_PIECE = `a[href], button, summary, select, ${roles("button tab option radio switch")}`;
const NO_CONTROL = /^(script|style|template|noscript|head|textarea|option|iframe|video|audio|br|pre|code)$/;
const NO_LABEL = "svg, style, script, select, [hidden], [class*=material-icons], [class*=material-symbols]";
const TYPED = "textarea, input:not([type=hidden], [type=submit], [type=button], [type=image], [type=radio], [type=checkbox])";
const WIDGET = `ul, ol, nav, select, fieldset, ${roles("tablist listbox menu radiogroup tree navigation")}`;
const BOX = `dialog, [aria-modal=true], ${roles("dialog alertdialog")}`;
const SHARED = `header, footer, nav, aside, ${roles("banner contentinfo navigation")}, #header, #footer, .header, .footer`;

const attribute = unbound(Element.prototype.getAttribute);
const closest = unbound(Element.prototype.closest);
const textOf = getter(Node.prototype, "textContent");
const isVisible = (element) => Element.prototype.checkVisibility.call(element, { visibilityProperty: true });
const squeezed = (text, most) => (text ?? "").slice(0, 20 * most).replace(/\s+/g, " ").trim().slice(0, most);
const childrenOf = (parent) => {
  const found = [];
  for (let node = firstIn(parent); node; node = nextTo(node)) if (node.nodeType === 1) found.push(node);
  return found;
};
const parentElement = (node) => (above(node)?.nodeType === 11 ? above(above(node)) : node.parentElement);

// React listens at its root, and keeps each element's handlers in a property of that element.
let reactProps = null;
function handlersOf(element, isUnderRoot) {
  if (isUnderRoot) reactProps ??= Object.keys(element).find((key) => /^__react(Props|EventHandlers)\$/.test(key));
  const props = element[reactProps];
  if (!props) return 0;
  const prefetches = element.localName === "a" && props.onTouchStart && !props.onMouseLeave && !props.onPointerLeave;
  const hovers = props.onMouseEnter || props.onMouseOver || props.onPointerEnter || props.onPointerMove;
  return (props.onClick || props.onMouseDown || props.onPointerDown ? PRESS : 0) | (hovers && !prefetches ? HOVER : 0);
}

// So does jQuery, with a selector for each handler.
function noteDelegated(target) {
  try {
    for (const [type, handlers] of Object.entries(window.jQuery?._data(target, "events") ?? {})) {
      for (const { selector } of WAYS.has(type) && !type.startsWith("focus") ? handlers : [])
        if (selector && !/^(a|\*)$/.test(selector))
          for (const element of window.jQuery(target).find(selector).get()) noteListener(type, element);
    }
  } catch {} // it is some other jQuery
}

// A link to an address is followed as a link, and one to a part of the page only scrolls.
function leadsNowhere(link, own) {
  const href = attribute(link, "href")?.trim();
  if (!href || /^javascript:/i.test(href)) return true;
  if (matches(link, "[role=tab], [aria-expanded], [aria-haspopup], [data-toggle], [data-bs-toggle]")) return true;
  if (!href.startsWith("#") || /^#([/!]|[\w.-]+=)/.test(href)) return false;
  const id = href.slice(1);
  const target = id && (link.getRootNode().getElementById?.(id) ?? document.getElementsByName(id)[0]);
  return target ? !!(own & PRESS) && !(isVisible(target) && (textOf(target) || target.localName === "a")) : id !== "top";
}

// Pairs of an element and a way to work it, in the order of the page.
function candidates() {
  const found = [];
  for (const root of allRoots()) {
    for (const element of select(root, WITH_INLINE))
      for (const name of INLINE.split(" ")) if (element.hasAttribute(name)) noteListener(name.slice(2), element);
  }
  for (const target of [document, document.body]) noteDelegated(target);
  const look = (element, heardAbove, cursorAbove, inside) => {
    const name = element.localName;
    if (NO_CONTROL.test(name)) return;
    if (listened.has(element)) noteDelegated(element);
    const heard = heardAbove | listened.get(element) | handlersOf(element, heardAbove === ALL);
    // What listens for everything is the root of an app.
    const own = listened.get(element) === ALL && !matches(element, BY_MARKUP) ? 0 : listened.get(element) | handlersOf(element);
    const isLink = name === "a" && element.hasAttribute("href");
    const cursor = heard && !isLink && !inside ? getComputedStyle(element).cursor : cursorAbove;
    const looksSo = (kind) => cursor === kind && cursorAbove !== kind;
    const isField = name === "select" || name === "input";
    let way = 0;
    if (name === "html" || name === "body" || name === "details" || name === "form" || name === "label") way = 0;
    else if (isField) way = heard & (PRESS | CHANGE) && matches(element, BY_MARKUP) ? PRESS : 0;
    else if (isLink) way = (heard & PRESS || matches(element, SCRIPT_LINK)) && leadsNowhere(element, own) ? PRESS : 0;
    else if (inside) way = inside !== "a" && own & PRESS && !found.at(-1)?.[0].contains(element) ? PRESS : 0;
    else if (heard & PRESS && (name === "a" || looksSo("pointer") || matches(element, BY_MARKUP))) way = PRESS;
    else if (heard & PRESS && attribute(element, "tabindex") === "0" && textOf(element).length < 100) way = PRESS;
    if (name === "select" && !(heard & CHANGE)) way = 0;
    const hovers = own & HOVER || (heard & HOVER && (looksSo("help") || element.hasAttribute("data-tooltip")));
    const start = found.length;
    if (hovers && !isField && textOf(element).length < 300 && name !== "body") found.push([element, HOVER]);
    if (way) found.push([element, way]);
    const before = found.length;
    const within = inside || (matches(element, ONE_PIECE) && name);
    for (const parent of name === "svg" && inside ? [] : [rootOf(element), element]) {
      const more = parent && parent !== element ? listened.get(parent) : 0;
      for (const child of parent ? childrenOf(parent) : []) look(child, heard | more, cursor, within);
    }
    // What listens for its parts is no control itself, unless none of them looks like one.
    const parts = found.slice(before).filter(([, each]) => each === PRESS).length;
    if (parts > 2 && found[start][0] === element && found[start][1] === HOVER) found.splice(start, 1);
    if (parts || way || isField || isLink || inside || /^(html|body|form|label|details)$/.test(name) || !(own & PRESS)) return;
    const items = /^(ul|ol|tbody|dl)$/.test(name) && found.length === before && !element.querySelector("a[href]");
    if (items) found.push(...childrenOf(element).map((item) => [item, PRESS]));
    else if (textOf(element).length < 1000 && !element.querySelector("main, h1")) found.splice(before, 0, [element, PRESS]);
  };
  if (pageOf(document)) look(pageOf(document), listened.get(window) | listened.get(document), "auto", false);
  return found.filter(([element, way]) => isAtHand(element, way));
}

function isAtHand(element, way) {
  if (way === PRESS && matches(element, ":disabled, [aria-disabled=true], .disabled, .disabled > *")) return false;
  if (!textOf(element).trim() && !matches(element, BY_MARKUP)) {
    // A backdrop only closes, and a stop for the keyboard's focus has no size.
    const { width, height } = element.getBoundingClientRect();
    if (width >= windowSize.left(window) * 0.9 && height >= windowSize.top(window) * 0.9) return false;
    if (!(width && height) && element.hasAttribute("tabindex")) return false;
  }
  if (isVisible(element) || [...(element.labels ?? [])].some(isVisible)) return true;
  // A style sheet may open a menu under the mouse, which no event of ours can do.
  const menu = closest(element, ":is(nav, header) :is(li > :is(ul, div), .dropdown > *)");
  return !!menu && isVisible(menu.parentElement) && !menu.parentElement.querySelector("[aria-expanded]");
}

function labelOf(element) {
  const words = [];
  const collect = (node) => {
    if (node.nodeType === 3) words.push(node.data);
    else if (node.nodeType === 1 && !matches(node, NO_LABEL) && words.length < 20) node.childNodes.forEach(collect);
  };
  (element.labels?.[0] ?? element).childNodes.forEach(collect);
  const shown = squeezed(words.join(" "), 80);
  const inner = element.querySelector("[aria-label], [title], [alt]");
  const said = [element, inner].flatMap((each) => ["aria-label", "title", "alt"].map((name) => each && attribute(each, name)));
  const spoken = squeezed(said.find(Boolean), 80);
  return [shown || (element.localName === "input" ? squeezed(element.value, 80) : ""), spoken];
}

const classOf = (element) => attribute(element, "class") ?? "";
const namesOf = (element) =>
  element ? ["class", "id", "role", "data-toggle", "data-bs-toggle"].map((name) => attribute(element, name) ?? "").join(" ") : "";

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

// The dialog or banner that an element is in.
function boxOf(element, known) {
  if (!element || element === document.body) return null;
  if (!known.has(element)) {
    const named = /cookie|consent|gdpr|age-?(gate|check|verif)/i.test(classOf(element) + attribute(element, "id"));
    const is = matches(element, BOX) || ((named || getComputedStyle(element).position === "fixed") && textOf(element).length < 3000);
    known.set(element, boxOf(parentElement(element), known) ?? (is ? element : null));
  }
  return known.get(element);
}

const numbered = [];
const numbers = new WeakMap();
function numberOf(element) {
  if (!numbers.has(element)) numbers.set(element, numbered.push(element) - 1);
  return numbers.get(element);
}

// `named` is a selector for further controls, whatever they look like.
function controls(named) {
  const [addresses, boxes, beside] = [new Map(), new Map(), new Map()];
  const more = new Set(named ? matching(named).filter((each) => isAtHand(each, PRESS)) : []);
  const all = [...candidates().filter(([element]) => !more.has(element)), ...[...more].map((each) => [each, PRESS])];
  const found = all.flatMap(([element, way]) => {
    const [label, spoken] = labelOf(element);
    const parent = parentElement(element);
    const cell = parent && matches(parent, "td") && /^\d+$/.test(squeezed(textOf(parent), 9)) ? parent.parentElement : parent;
    const near = closest(element, WIDGET);
    const widget = near && (near === element || [parent, parent?.parentElement].includes(near) || near.hasAttribute("role")) ? near : cell;
    const box = boxOf(element, boxes);
    const { form } = element;
    const submits = !!element.form && /^(submit|image)$/.test(element.type);
    const row = closest(element, `tr, li, article, dt, details, ${roles("row treeitem listitem")}`) ?? parent;
    if (widget && !beside.has(widget)) beside.set(widget, squeezed(textOf(widget), 200));
    const facts = {
      number: numberOf(element),
      tag: element.localName === "input" ? element.type : element.localName,
      role: attribute(element, "role") ?? "",
      label,
      spoken,
      hovers: way === HOVER,
      named: more.has(element),
      names: squeezed(`${namesOf(element)} ${namesOf(element.firstElementChild)} ${attribute(element, "rel") ?? ""}`, 300),
      code: squeezed(matches(element, SCRIPT_LINK) ? attribute(element, "href") : attribute(element, "onclick"), 200),
      around: squeezed([parent, widget, widget?.parentElement].map((each) => `${namesOf(each)} ${each?.ariaLabel ?? ""}`).join(" "), 400),
      beside: beside.get(widget) ?? "",
      widget: addressOf(widget, addresses),
      kind: `${element.localName}.${classOf(element).split(" ")[0]}`,
      selector: element.id ? `#${CSS.escape(element.id)}` : element.localName + [...element.classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`).join(""),
      row: row ? squeezed(textOf(row), 40) : "",
      expanded: element.localName === "summary" ? !!parent?.open : { true: true, false: false }[attribute(element, "aria-expanded")] ?? null,
      popup: !/^(false)?$/.test(attribute(element, "aria-haspopup") ?? ""),
      selected: matches(element, ":checked, [aria-selected=true], [aria-current]:not([aria-current=false]), .active, .active > *"),
      submits: submits ? (form.querySelector(TYPED) ? "typing" : attribute(form, "method")?.toLowerCase() || "get") : "",
      link: element.localName === "a" && !leadsNowhere(element, PRESS),
      box: box ? `${namesOf(box)} ${squeezed(textOf(box), 400)}` : "",
      shared: !!closest(element, SHARED) && !closest(element, "main, article, [role=main]"),
    };
    if (element.localName !== "select") return [facts];
    const options = [...element.options].filter((option) => !option.disabled);
    return options.map(({ index, label, selected }) => ({ ...facts, option: index, label: squeezed(label, 80), selected }));
  });
  return { url: origin === "null" ? document.baseURI : origin, found };
}
