// Marks a hit for its picture, and captions it. Unlike the other files here, it is run only when a picture is taken.

function mark(before, found, after, caption) {
  for (const details of document.querySelectorAll("details")) details.open = true;
  const nodes = [];
  const collect = (root) => {
    for (const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT); walker.nextNode(); ) {
      const node = /** @type {Element} */ (walker.currentNode);
      if (node.shadowRoot) collect(node.shadowRoot);
      if (node.nodeType === 3 && node.parentElement?.checkVisibility()) nodes.push(node);
    }
  };
  document.getElementById("longinus-caption")?.remove();
  collect(document);

  // White space differs between the page and its extracted text, and so is left out of the comparison.
  const pattern = (text) => [...text.replace(/[\s…]/g, "")].map((c) => c.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")).join("\\s*");
  const text = nodes.map((node) => node.data).join("");
  const starts = [];
  nodes.reduce((at, node) => (starts.push(at), at + node.length), 0);
  /** @type {(at: number, end?: boolean) => [Node, number]} */
  const place = (at, end) => {
    const index = starts.findLastIndex((start) => (end ? start < at : start <= at));
    return [nodes[index], at - starts[index]];
  };
  const ranges = (source) =>
    [...text.matchAll(new RegExp(source, "giu"))].slice(0, 500).map((match) => {
      const range = new Range();
      range.setStart(...place(match.index));
      range.setEnd(...place(match.index + match[0].length, true));
      return range;
    });
  const all = pattern(found) ? ranges(pattern(found)) : [];
  const first = all.length ? (ranges(`(?<=${pattern(before)}\\s*)${pattern(found)}(?=\\s*${pattern(after)})`)[0] ?? all[0]) : null;
  CSS.highlights.set("longinus", new Highlight(...all));
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("::highlight(longinus) { background: #ffe600; color: #000 }");
  document.adoptedStyleSheets.push(sheet);
  if (first) {
    first.startContainer.parentElement.scrollIntoView({ block: "center", behavior: "instant" });
    scrollBy({ top: first.getBoundingClientRect().top - innerHeight / 2.5, behavior: "instant" });
  }

  // The caption is the evidence where the hit is out of sight: in a hidden tab, an attribute or a document.
  const element = (name, style, ...children) => {
    const made = document.createElement(name);
    made.style.cssText = `all: initial; font: 15px/1.5 sans-serif; color: #fff; ${style}`;
    made.append(...children);
    return made;
  };
  const bar = element(
    "div",
    "position: fixed; inset: auto 0 0; z-index: 2147483647; background: #1b1f27; padding: 10px 16px",
    element("div", "display: block; font-size: 12px; color: #b8c0cc", caption),
    before,
    element("span", "background: #ffe600; color: #000", found),
    after,
  );
  bar.id = "longinus-caption";
  document.documentElement.append(bar);
}

mark(...SETTINGS.mark);
