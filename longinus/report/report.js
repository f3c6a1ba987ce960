// The report is whole without this script, which only switches views, filters lists and shortens the long ones.
"use strict";
document.documentElement.classList.add("scripted");

const STEP = 200;
// As a keyboard would write it: pages have curly quotes, long dashes and soft hyphens, and phones type some of them.
const fold = (text) =>
  text
    .replace(/[‘’‚‛ʼ´`′]/g, "'")
    .replace(/[“”„‟«»″]/g, '"')
    .normalize("NFKD")
    .replace(/\p{Pd}/gu, "-")
    .replace(/[\p{M}\p{Cf}]/gu, "")
    .toLowerCase();
const number = (value) => value.toLocaleString("en");
const lists = new Map();

class List {
  constructor(element) {
    this.element = element;
    this.items = this.matching = [...element.children];
    this.limit = this.first = Number(element.dataset.first);
    if (this.items.length > this.first) {
      this.more = Object.assign(document.createElement("button"), { type: "button", className: "more" });
      this.more.addEventListener("click", () => this.extend());
      (element.closest(".table") || element).after(this.more);
    }
    this.label();
  }

  filter(words) {
    this.texts ??= this.items.map((item) => this.wordsOf(item));
    this.matching = this.items.filter((item, index) => {
      const matches = words.every((word) => this.texts[index].includes(word));
      if (item.hidden === matches) item.hidden = !matches;
      return matches;
    });
    this.limit = this.first;
    this.shorten();
  }

  // Not the route, or a section's name would match every page that was reached through it.
  wordsOf(item) {
    const parts = [...item.children].filter((part) => !part.matches(".route, .note"));
    return fold([this.element.dataset.about, ...parts.map((part) => (part.querySelector("ul") ?? part).textContent)].join(" "));
  }

  extend() {
    const next = this.matching[this.limit];
    this.limit += Math.max(STEP, this.limit);
    this.shorten();
    next.tabIndex = -1;
    next.focus();
  }

  shorten() {
    this.matching.forEach((item, index) => item.toggleAttribute("data-later", index >= this.limit));
    this.label();
  }

  label() {
    if (!this.more) return;
    const left = this.matching.length - this.limit;
    const step = Math.max(STEP, this.limit);
    this.more.hidden = left <= 0;
    this.more.textContent = left > step ? `Show ${number(step)} more of ${number(left)}` : `Show ${number(left)} more`;
  }
}

function startFilter(results) {
  const box = document.getElementById("filter");
  const buttons = [...results.querySelectorAll("#views button")];
  let view = results;

  function apply() {
    const words = fold(box.value).split(/\s+/).filter(Boolean);
    const inside = [...lists.values()].filter((list) => view.contains(list.element));
    const count = (part) => number(inside.reduce((sum, list) => sum + list[part].length, 0));
    for (const list of inside) if (words.length || list.texts) list.filter(words);
    for (const group of view.querySelectorAll(".group")) {
      group.hidden = !group.querySelector("[data-first] > :not([hidden])");
    }
    const status = `${count("matching")} of ${count("items")} match “${box.value.trim()}”`;
    document.getElementById("status").textContent = words.length ? status : "";
  }

  function show(chosen) {
    for (const button of buttons) {
      const its = document.getElementById(button.getAttribute("aria-controls"));
      button.setAttribute("aria-pressed", button === chosen);
      its.hidden = button !== chosen;
      if (button === chosen) view = its;
    }
    apply();
  }

  function backToTop() {
    if (results.getBoundingClientRect().top < 0) results.scrollIntoView();
  }

  function clear() {
    box.value = "";
    apply();
  }

  box.addEventListener("input", () => (apply(), backToTop()));
  for (const button of buttons) button.addEventListener("click", () => (show(button), backToTop()));
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== box && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      box.focus();
      box.select();
    } else if (event.key === "Escape" && box.value) {
      clear();
    }
  });
  document.getElementById("keywords")?.addEventListener("click", ({ target }) => {
    if (!target.hash) return;
    show(buttons[0]);
    if (document.querySelector(target.hash).hidden) clear();
  });
  show(buttons[0]); // with whatever was typed while a long report was still loading
}

document.addEventListener("DOMContentLoaded", () => {
  for (const element of document.querySelectorAll("[data-first]")) lists.set(element, new List(element));
  const results = document.getElementById("results");
  if (results) startFilter(results);
});

// Paper cannot be clicked.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
