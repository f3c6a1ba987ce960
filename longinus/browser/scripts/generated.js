// The words that style sheets put into the page with `content`. They go into attributes, where the extractor looks.

import { animationsIn } from "./animations.js";
import { select } from "./natives.js";
import { wordsIn } from "./strings.js";

const PSEUDO = /::?(before|after)\b/g;
const ON_DEMAND = /:(hover|focus(-\w+)?|active)\b/g;
const MOST_UNKNOWN = 3000; // elements that are asked for the sake of a sheet that we may not read

// Asking every element would cost more than all else that we do with a page, so the rules say which to ask.
function rulesWithWords(sheet, found) {
  try {
    for (const rule of sheet.cssRules) {
      if (rule.styleSheet || rule.cssRules?.length) rulesWithWords(rule.styleSheet ?? rule, found);
      const content = rule.style?.content;
      if (content && (/attr\(|var\(/.test(content) || wordsIn(content))) found.push(rule);
    }
  } catch {
    if (!/font/i.test(sheet.href)) found.push(null);
  }
  return found;
}

// An animation may show one word after another.
function wordsOfKeyframes(root, rules) {
  const keyframes = Map.groupBy(rules.filter((rule) => rule?.keyText), (rule) => rule.parentRule.name);
  return (keyframes.size ? animationsIn(root) : []).flatMap(({ animationName, effect }) => {
    const words = keyframes.get(animationName)?.map((rule) => wordsIn(rule.style.content, effect.target));
    return words && effect.pseudoElement ? [[effect.target, effect.pseudoElement.slice(2), [...new Set(words)].join(" ")]] : [];
  });
}

export function noteGenerated(root) {
  const rules = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap((sheet) => rulesWithWords(sheet, []));
  const notes = [];
  const ask = (elements, sides, otherwise) => {
    for (const element of elements) {
      for (const side of sides) {
        const shown = wordsIn(getComputedStyle(element, `::${side}`).content, element);
        notes.push([element, side, shown || (otherwise && wordsIn(otherwise, element))]);
      }
    }
  };
  // What a nested rule selects depends on the rules around it.
  const isUnknown = (rule) => !rule || rule.parentRule?.selectorText;
  if (rules.some(isUnknown)) ask([...select(root, "*")].slice(0, MOST_UNKNOWN), ["before", "after"]);
  for (const rule of rules.filter((each) => !isUnknown(each) && each.selectorText)) {
    const sides = new Set([...rule.selectorText.matchAll(PSEUDO)].map((match) => match[1]));
    const always = rule.selectorText.replace(ON_DEMAND, "");
    const selector = always.replace(/(^|[\s>+~,])(?=::?(before|after))/g, "$1*").replace(PSEUDO, "");
    try {
      ask(select(root, selector), sides, always !== rule.selectorText && rule.style.content);
    } catch {} // what is left of the selector need not be one
  }
  notes.push(...wordsOfKeyframes(root, rules));
  for (const [element, side, words] of notes) if (words) element.setAttribute(`data-longinus-${side}`, words);
}
