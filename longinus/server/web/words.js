// What the user means by the lines typed as words. The server takes a keyword letter for letter, and people do not.

const QUOTED = /^["“„«'‘‚]\s*(.+?)\s*["”“»'’‘]$/;
const PHRASES = /["“„«][^"“”«»]*["”“»]/g;
const MINUS = String.raw`\s-(?=[^\s\d-])`; // as search engines write NOT
const BULLET = /^[-–•*]\s+/;
const OPERATORS = /(?:^|\s+)(AND NOT|AND|OR|NOT|NEAR\/\d+)\s+/;

const unquoted = (text) => text.trim().replace(QUOTED, "$1");
// Marks inside quotes are hidden by letters of the same length, so that they split nothing.
const masked = (line) => line.replace(PHRASES, (phrase) => `"${"x".repeat(phrase.length - 2)}"`);
const asPhrase = (text) => `"${unquoted(text).replace(/["\\]/g, "\\$&")}"`;

function split(line, separator) {
  let from = 0;
  const parts = [];
  for (const found of masked(line).matchAll(new RegExp(separator, "gi"))) {
    parts.push(line.slice(from, found.index));
    from = found.index + found[0].length;
  }
  return [...parts, line.slice(from)].map(unquoted).filter(Boolean);
}

// Between its operators, the words of a line are phrases. One with brackets or quotes is a query as it stands.
function asQuery(typed) {
  const line = split(typed, MINUS).length > 1 ? typed.replace(new RegExp(MINUS, "g"), " NOT ") : typed;
  if (/[()"“„]/.test(line)) return line;
  const parts = line.split(OPERATORS).map((part, at) => (at % 2 || !part ? part : asPhrase(part)));
  return parts.filter(Boolean).join(" ");
}

// Not the comma of 1,000, nor that of Acme, Inc.
const COMMA = String.raw`(?:(?<!\d),|,(?!\d))(?!\s*(?:Inc|Ltd|LLC|LLP|GmbH|Jr|Sr)\b)|[;|\t，、；]|\s/\s|\sor\s|(?<="),?\s+(?=")`;
const AND = String.raw`\sand\s`;
const EXACT = ["exact", "The phrase, exactly as typed", (line) => ({ keywords: [line] })];
const PHONE = ["phone", "A phone number, however it is written", (line) => ({ phones: [line] })];
const isPhone = (line) => /^[+(\d][\d\s()./-]+$/.test(line) && /^\d{7,15}$/.test(line.replace(/\D/g, ""));
const withoutStars = (text) => text.replace(/^\*+|\*+$/g, "") || text;
const eachOf = (separator) => (line) => ({ keywords: split(line, separator).map(withoutStars) });
const allOf = (separator) => (line) => ({ queries: [split(line, separator).map(asPhrase).join(" AND ")] });

// The first that fits a line holds for it. A reading is `usual` only if it finds all that the others would.
const DOUBTS = [
  { name: "phone", fits: (line) => isPhone(line) && line.startsWith("+"), usual: "phone", readings: [PHONE, EXACT] },
  { name: "figure", fits: isPhone, readings: [PHONE, EXACT] },
  {
    name: "operators",
    fits: (line) => /\s(AND|NOT|NEAR\/\d+)\s|\(.*\sOR\s.*\)/.test(line) || new RegExp(MINUS).test(line),
    readings: [
      ["query", "A condition on each page, with AND, OR and NOT", (line) => ({ queries: [asQuery(line)] })],
      EXACT,
    ],
  },
  {
    name: "and",
    fits: (line) => new RegExp(AND, "i").test(line),
    readings: [
      EXACT,
      ["each", "Each by itself", eachOf(`${AND}|${COMMA}`)],
      ["all", "Only pages that have them all", allOf(`${AND}|${COMMA}`)],
    ],
  },
  {
    name: "several",
    fits: (line) => new RegExp(COMMA, "i").test(line),
    usual: "each",
    readings: [["each", "Each by itself", eachOf(COMMA)], EXACT],
  },
  {
    name: "quotes",
    fits: (line) => /["“”„«»]/.test(line) && !QUOTED.test(line),
    readings: [
      [
        "bare",
        "The phrase, without its quotation marks",
        (line) => ({ keywords: [line.replace(/["“”„«»]/g, "").trim() || line] }),
      ],
      ["all", "Only pages that have each of its parts", allOf(String.raw`\s+`)],
      EXACT,
    ],
  },
  {
    name: "star",
    fits: (line) => /^\*+[^*]|[^*]\*+$/.test(line),
    usual: "part",
    readings: [["part", "Any word with these letters", (line) => ({ keywords: [withoutStars(line)] })], EXACT],
  },
];

const doubtOf = (line) => DOUBTS.find((doubt) => doubt.fits(masked(line)));

// `answers` has the reading that the user chose for each kind of doubt. A line whose doubt has none gives nothing yet.
function understand(text, answers) {
  const [keywords, queries, phones, doubts] = [new Set(), new Set(), new Set(), new Map()];
  for (const line of linesOf(text).map((each) => each.replace(BULLET, ""))) {
    const doubt = doubtOf(line);
    if (doubt) doubts.set(doubt, [...(doubts.get(doubt) ?? []), line]);
    const reading = doubt?.readings.find(([name]) => name === (answers[doubt.name] ?? doubt.usual));
    const meant = doubt ? reading?.[2](line) : { keywords: [unquoted(line)] };
    meant?.keywords?.forEach((keyword) => keywords.add(keyword));
    meant?.queries?.forEach((query) => queries.add(query));
    meant?.phones?.forEach((phone) => phones.add(phone));
  }
  const open = [...doubts.keys()].filter((doubt) => !(answers[doubt.name] ?? doubt.usual));
  return { keywords: [...keywords], queries: [...queries], phones: [...phones], doubts, open };
}

// The line that is understood as this keyword.
const lineFor = (keyword) =>
  doubtOf(keyword) || QUOTED.test(keyword) || BULLET.test(keyword) ? `"${keyword}"` : keyword;
