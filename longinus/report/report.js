// The report is whole without this script, which only filters its lists and shortens the long ones.
"use strict";
document.documentElement.classList.add("scripted");

const STEP = 200;
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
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

  // An item that holds a list of its own, such as a repeated passage, matches if that list does.
  filter(words) {
    this.tests ??= this.items.map((item) => lists.get(item.querySelector("[data-first]")) || this.wordsOf(item));
    this.matching = this.items.filter((item, index) => {
      const test = this.tests[index];
      const matches = test instanceof List ? test.matching.length > 0 : words.every((word) => test.includes(word));
      if (item.hidden === matches) item.hidden = !matches;
      return matches;
    });
    this.limit = this.first;
    this.shorten();
  }

  // Not the route, or a section's name would match every page that was reached through it.
  wordsOf(item) {
    const parts = [...item.children].filter((part) => !part.matches(".route, .note"));
    return fold([this.element.dataset.about, ...parts.map((part) => part.textContent)].join(" "));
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
  // The innermost first, since the list around one asks it what matched.
  const inside = [...lists.values()].filter((list) => results.contains(list.element)).reverse();
  const count = (part) => new Set(inside.flatMap((list) => list[part].flatMap((item) => item.dataset.result ?? []))).size;
  const total = count("items");

  function apply() {
    const words = fold(box.value).split(/\s+/).filter(Boolean);
    for (const list of inside) list.filter(words);
    for (const group of results.querySelectorAll(".group")) {
      group.hidden = !group.querySelector("[data-first] > :not([hidden])");
    }
    for (const details of results.querySelectorAll("details")) details.open = words.length > 0;
    const status = `${number(count("matching"))} of ${number(total)} match “${box.value.trim()}”`;
    document.getElementById("status").textContent = words.length ? status : "";
    if (results.getBoundingClientRect().top < 0) results.scrollIntoView();
  }

  function clear() {
    box.value = "";
    apply();
  }

  box.addEventListener("input", apply);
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
    if (target.hash && document.querySelector(target.hash).hidden) clear();
  });
  if (box.value) apply(); // typed while a long report was still loading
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
