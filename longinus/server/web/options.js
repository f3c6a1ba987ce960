// The form's controls as the options of a hunt, and back.

const NO_LIMIT = 1_000_000;
const TICKS = {
  word: { word: true },
  case: { case_sensitive: true },
  accents: { ignore_accents: true },
  loose: { loose: true },
  fuzzy: { fuzzy: 1 },
  frame: { without: $("frame").value },
  pictures: { ocr: "images" },
  unpack: { unpack: true },
  own: { robots: false },
  gently: { delay: 1, per_host: 1 },
  enough: { max_hits_per_seed: 1 },
  patient: { patience: 60 },
  sample: { render: "sample" },
  inside: { offsite_documents: false },
};
const PLACES = ["attrs", "links", "html", "data"];

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const unescaped = (pattern) => pattern.replace(/\\(.)/g, "$1");

let otherOptions = {}; // of a hunt that is being changed, for which the form has no control

function chosenOptions() {
  const options = { ...otherOptions };
  for (const [id, meaning] of Object.entries(TICKS)) if ($(id).checked) Object.assign(options, meaning);
  const places = PLACES.filter((id) => $(id).checked);
  const [unless, skip] = [linesOf($("unless").value).map(unquoted), linesOf($("skip").value).map(escaped)];
  if (places.length) options.look_in = ["text", ...places];
  if ($("everywhere").checked) options.look_in = ["all"];
  if (unless.length) options.unless = unless;
  if (skip.length) options.exclude = [...(options.exclude ?? []), ...skip];
  if ($("stem").value) options.stem = $("stem").value;
  if ($("reach").value === "page") options.depth = 0;
  else if ($("reach").value !== "site") options.strategy = $("reach").value;
  return options;
}

// On a form that was reset.
function showOptions(given) {
  const rest = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  const take = (name, fits = () => true) => {
    const value = rest[name];
    if (value === undefined || !fits(value)) return undefined;
    delete rest[name];
    return value;
  };
  for (const [id, meaning] of Object.entries(TICKS)) {
    $(id).checked = Object.entries(meaning).every(([name, value]) => rest[name] === value);
    if ($(id).checked) Object.keys(meaning).forEach((name) => take(name));
  }
  const offers = (id) => (value) => [...$(id).options].some((option) => option.value === value);
  const places = take("look_in", (each) => each.includes("text") || each.includes("all")) ?? [];
  $("everywhere").checked = places.includes("all");
  const most = take("max_pages_per_seed");
  PLACES.forEach((id) => ($(id).checked = places.includes(id)));
  $("unless").value = (take("unless") ?? []).join("\n");
  $("skip").value = (take("exclude", (each) => each.every((one) => escaped(unescaped(one)) === one)) ?? [])
    .map(unescaped)
    .join("\n");
  $("stem").value = take("stem", offers("stem")) ?? "";
  $("reach").value =
    take("depth", (depth) => depth === 0) === 0 ? "page" : (take("strategy", offers("reach")) ?? "site");
  $("most").value = most && most < NO_LIMIT ? most : "";
  take("by");
  take("max_hits_per_seed", (hits) => hits >= NO_LIMIT);
  for (const name of Object.keys(rest)) take(name, (value) => value.length === 0);
  otherOptions = rest;
  $("options").open = countOptions() > 0;
}

function countOptions() {
  const others = Object.keys(otherOptions).map((name) => name.replaceAll("_", " "));
  const isSet = (control) => (control.type === "checkbox" ? control.checked : control.value.trim());
  const count = [...$("options").querySelectorAll("input, select, textarea")].filter(isSet).length + others.length;
  say(
    "others",
    others.length ? `Kept from the hunt that you are changing, until you clear the form: ${others.join(", ")}.` : "",
  );
  say("chosen", count ? `${count} chosen` : "");
  return count;
}

// Those that the form has, since they bear on what "not found" means.
function optionsInWords(options) {
  const ticked = Object.keys(TICKS).filter((id) =>
    Object.entries(TICKS[id]).every(([name, value]) => options[name] === value),
  );
  const reach = options.depth === 0 ? "page" : options.strategy;
  return [
    [...$("reach").options]
      .slice(1)
      .find((option) => option.value === reach)
      ?.text.replace(/^/, "Read "),
    options.max_pages_per_seed < NO_LIMIT && `At most ${counted(options.max_pages_per_seed, "page")} of each site`,
    options.look_in?.includes("all") && "Look everywhere",
    ...[...ticked, ...PLACES.filter((id) => options.look_in?.includes(id))].map((id) =>
      $(id).parentNode.textContent.trim(),
    ),
    options.stem && "Other forms of the words",
    options.unless?.length && `Except in “${options.unless.join("”, “")}”`,
    options.exclude?.length && `Skip addresses with “${options.exclude.map(unescaped).join("”, “")}”`,
  ]
    .filter(Boolean)
    .join(" · ")
    .slice(0, 600);
}
