// What can be said of strings alone, with no page at hand.

const HAS_WORD = /\p{L}{2}|[\u3040-\u9fff]/u;

/** @param {string} names parted by spaces */
export const roles = (names) => names.replace(/\w+/g, "[role=$&]").replaceAll(" ", ",");

/**
 * @param {string | null | undefined} text
 * @param {number} most
 */
export const squeezed = (text, most) => (text ?? "").slice(0, 20 * most).replace(/\s+/g, " ").trim().slice(0, most);

/** @param {string} text */
export const escaped = (text) => text.replace(/[&<"]/g, (char) => `&#${char.charCodeAt(0)};`);

/**
 * Whether `texts` have a word that `known` lack. A number is no word.
 * @param {Iterable<string>} texts
 * @param {Iterable<string>} known
 */
export function hasOtherWords(texts, known) {
  const wordsOf = (all) => [...all].join(" ").match(/[\p{L}\p{M}]+/gu) ?? [];
  const words = new Set(wordsOf(known));
  return wordsOf(texts).some((word) => !words.has(word));
}

/** @param {string} markup whose closed shadow roots are to be open */
export const opened = (markup) => markup.replace(/(<template\s[^>]*shadowrootmode\s*=\s*["']?)closed/gi, "$1open");

/**
 * The words that a value of the `content` property shows. An icon's glyph is none.
 * @param {string} content
 * @param {Pick<Element, "getAttribute">} [element]
 */
export function wordsIn(content, element) {
  const parts = content.replace(/url\("(?:\\.|[^"\\])*"\)/g, "").matchAll(/"((?:\\.|[^"\\])*)"|attr\(([\w-]+)|\/.*/gs);
  const plain = (text) =>
    text.replace(/\\(?:([\da-f]{1,6}) ?|(.))/gis, (_, code, char) => char ?? String.fromCodePoint(parseInt(code, 16)));
  const text = [...parts].map(([, quoted, name]) => (name ? (element?.getAttribute(name) ?? "") : plain(quoted ?? "")));
  return HAS_WORD.test(text.join("")) ? text.join("") : "";
}
