// The parts of the page scripts that need no browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Budgets } from "../../longinus/browser/scripts/budget.js";
import { escaped, hasOtherWords, opened, roles, squeezed, wordsIn } from "../../longinus/browser/scripts/strings.js";

const numbers = (count) => [...Array(count).keys()];

test("a spent budget still allows one in ten", () => {
  const budgets = new Budgets(3);
  assert.deepEqual(numbers(25).filter((each) => budgets.allows("cell", each)), [0, 1, 2, 12, 22]);
  assert.ok(budgets.allows("another sort", 0));
});

test("news refills a budget and gives back what was spared", () => {
  const budgets = new Budgets(1);
  for (const each of numbers(4)) budgets.allows("cell", each);
  assert.deepEqual(budgets.refill("cell"), [1, 2, 3]);
  assert.deepEqual(budgets.refill("cell"), []);
  assert.ok(budgets.allows("cell", 1));
});

const element = { getAttribute: (name) => ({ "data-note": "sold out" })[name] ?? null };
for (const [content, words] of [
  ['"New"', "New"],
  ['"Now " attr(data-note)', "Now sold out"],
  ["attr(title)", ""],
  ['"Caf\\e9 s"', "Cafés"],
  ['"\\f101"', ""],
  ['url("words.png")', ""],
  ['"★" / "a star"', ""],
  ['"新"', "新"],
]) {
  test(`the words of content: ${content}`, () => assert.equal(wordsIn(content, element), words));
}

test("only a template's shadow root is opened", () => {
  assert.equal(opened("<TEMPLATE id=a shadowrootmode = 'closed'>"), "<TEMPLATE id=a shadowrootmode = 'open'>");
  assert.equal(opened("<p>shadowrootmode=closed"), "<p>shadowrootmode=closed");
});

test("text stays text in markup and in an attribute", () => assert.equal(escaped('<b>"&'), "&#60;b>&#34;&#38;"));

test("a label is squeezed and cut", () => {
  assert.equal(squeezed("\n  Load \t more  ", 7), "Load mo");
  assert.equal(squeezed(null, 7), "");
});

test("words are other words however they are put together, and numbers are none", () => {
  assert.equal(hasOtherWords(["Oak, ash 3 / 20"], ["ash", "Oak"]), false);
  assert.equal(hasOtherWords(["Oak, вяз"], ["ash", "Oak"]), true);
});

test("roles become a selector", () => assert.equal(roles("tab menu"), "[role=tab],[role=menu]"));
