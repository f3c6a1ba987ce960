// The form for a new hunt.

const LONGEST_WORDS = 1000;
const LARGEST_LIST = 10 * 2 ** 20;
const ADDRESS = /^(https?:\/\/[^\s@]+|localhost(:\d+)?(\/\S*)?|[\p{L}\d-]+(\.[\p{L}\d-]+)+\.?(:\d+)?([/?#]\S*)?)$/iu;

let answers = {}; // to the questions about the words
let list = null; // the list of sites that the server has read. `text` is what was pasted, if it is no file.
let orderKey = ""; // new at each edit

function showWords() {
  const meant = understand($("keywords").value, answers);
  const all = [...meant.keywords, ...meant.queries, ...meant.phones];
  const more = all.length > 8 && `and ${figure(all.length - 8)} more`;
  fill("understood", all, () => [
    "Looks for",
    ...all.slice(0, 8).map((each) => element("b", {}, each.slice(0, 80))),
    more,
  ]);
  $("understood").hidden = !all.length;
  fill("questions", [...meant.doubts.values()], () =>
    [...meant.doubts].map(([doubt, lines]) => question(doubt, lines)),
  );
  return meant;
}

function question(doubt, [first, ...others]) {
  const choices = doubt.readings.map(([value, words]) => {
    const checked = value === (answers[doubt.name] ?? doubt.usual);
    const oninput = () => (answers[doubt.name] = value);
    return element(
      "label",
      { className: "tick" },
      element("input", { type: "radio", name: doubt.name, value, checked, oninput }),
      words,
    );
  });
  const alike = others.length ? ` and ${counted(others.length, "line")} like it` : "";
  return element(
    "fieldset",
    { className: "box" },
    element("legend", {}, `What do you mean by ‘${first.slice(0, 80)}’${alike}?`),
    ...choices,
  );
}

function showList(now) {
  list = now;
  const isFile = Boolean(list) && !list.text;
  $("urls").hidden = isFile;
  $("list").hidden = !list;
  $("upload").textContent = isFile ? "Upload another list" : "Upload a list";
  if (!list) return;
  const remove = button("Remove the list", "refusal", () => (showList(null), edited(), $("urls").focus()));
  $("list").replaceChildren(
    element("p", {}, element("strong", {}, counted(list.sites, "site")), ` in ${list.name || "the pasted list"}`),
    element("p", { className: "soft" }, list.first.join(", ") + (list.sites > list.first.length ? ", …" : "")),
    ...list.warnings.map((warning) => element("p", { className: "alert" }, plain(warning))),
    ...list.unusable.map((row) => element("p", { className: "soft" }, `Cannot be used: “${row}”`)),
    ...(isFile ? [element("p", {}, remove)] : []),
  );
}

async function sendList(name, content) {
  if (content.size > LARGEST_LIST)
    throw new Error(`${name || "The list"} is larger than 10 MB. Keep only the sheet of sites, and save it again.`);
  const onprogress = ({ loaded, total }) => {
    const isSent = loaded >= total;
    say("sending-words", `${isSent ? "Reading" : "Sending"} ${name || "the list"}…`);
    if (isSent) $("sent").removeAttribute("value");
    else $("sent").value = loaded / total;
  };
  onprogress({ loaded: 0, total: content.size });
  $("sending").hidden = false;
  try {
    return await get(`lists?${new URLSearchParams({ name: name.slice(-200) })}`, "POST", content, { onprogress });
  } finally {
    $("sending").hidden = true;
  }
}

function upload(file) {
  if (!file) return;
  attempt($("upload"), "refusal", async () => {
    try {
      showList(await sendList(file.name, file));
      edited();
    } catch (error) {
      throw mistake($("upload"), error.message);
    } finally {
      $("file").value = ""; // or the same file, mended, could not be chosen again
    }
  });
}

function mistake(control, message) {
  control.ariaInvalid = "true";
  (control.closest(".field") ?? control.parentNode.parentNode).append($("refusal"));
  control.focus();
  return new Error(message);
}

function typedWords() {
  const { keywords, queries: typed, phones, open } = showWords();
  const queries = [...typed, ...(otherOptions.query ?? [])];
  if (open.length)
    throw mistake(
      $("questions").querySelector(`[name=${open[0].name}]`),
      "Your words can be read in several ways. Choose one.",
    );
  if (!keywords.length && !queries.length && !phones.length)
    throw mistake($("keywords"), "Type the words to look for.");
  if (keywords.length > 1000 || queries.length > 100 || phones.length > 100)
    throw mistake($("keywords"), "A hunt takes up to 1,000 phrases, 100 conditions and 100 phone numbers.");
  if ([...keywords, ...queries].some((each) => each.length > LONGEST_WORDS))
    throw mistake($("keywords"), "One line is longer than 1,000 characters. Look for a short phrase of it.");
  return { keywords, options: { ...(queries.length && { query: queries }), ...(phones.length && { phone: phones }) } };
}

function typedLimit() {
  const typed = $("most")
    .value.trim()
    .replace(/[\s,.'](?=\d{3}(\D|$))/g, "");
  if (!typed) return {};
  if (!/^\d+$/.test(typed) || +typed < 1 || +typed > NO_LIMIT)
    throw mistake($("most"), "Give the most pages as a whole number from 1 to 1,000,000, or leave it empty.");
  return { max_pages_per_seed: +typed };
}

// Anything but plain addresses is read by the server, as a file would be.
async function typedSites() {
  if (!$("sending").hidden) throw new Error("Your list is still being read. Start the hunt when it is shown.");
  if (list) return { site_list: list.id };
  const text = $("urls").value;
  const urls = text
    .split(/[,;]*\s+|[,;]+$|[,;](?=https?:|www\.)/)
    .flatMap((each) => (each.includes("/") ? each : each.split(/[,;]/)))
    .filter(Boolean);
  if (!urls.length) {
    const question = mistake(
      $("urls"),
      "Which sites should be read? Type an address or upload a list. Or have your words sent to a search engine, and its results read.",
    );
    $("refusal").after($("search"));
    $("search").hidden = false;
    throw question;
  }
  if (urls.length <= 100 && urls.every((url) => ADDRESS.test(url))) return { urls: [...new Set(urls)] };
  const lines = linesOf(text);
  const isTable = text.trim().includes("\t");
  const noAddress = `“${lines[0].slice(0, 80)}” is not a web address. Type one such as example.com.`;
  // As a table of one row, example.co,uk would lead to another site.
  if (!isTable && lines.length === 1 && urls.length > 1 && urls.length <= 100) throw mistake($("urls"), noAddress);
  const read = await sendList("", new Blob([text])).catch((error) => {
    const isAdviceOnTables = /has no web addresses|is empty/.test(error.message);
    throw mistake($("urls"), isAdviceOnTables && !isTable ? noAddress : error.message);
  });
  showList({ ...read, text });
  if (list.warnings.length)
    throw mistake($("urls"), "Mend your list, or start the hunt again to go on with it as it is.");
  return { site_list: list.id };
}

async function startHunt(sitesOf) {
  const { keywords, options: words } = typedWords();
  const options = { ...chosenOptions(), ...typedLimit(), ...words };
  for (const id of ["unless", "skip"]) {
    const lines = linesOf($(id).value);
    if (lines.length <= 100 && lines.every((line) => escaped(line).length <= LONGEST_WORDS)) continue;
    $("options").open = true;
    throw mistake($(id), "This box takes up to 100 lines of 1,000 characters.");
  }
  const sites = await sitesOf();
  if (sites.urls?.length > 1) options.by = "site";
  const job = await sendOrder({ kind: "hunt", keywords, ...sites, options }, orderKey);
  sessionStorage.removeItem("draft");
  await goTo(job);
  $("new").reset();
}

function edited() {
  orderKey = crypto.getRandomValues(new Uint32Array(4)).join("-");
  $("new")
    .querySelectorAll("[aria-invalid]")
    .forEach((control) => (control.ariaInvalid = null));
  $("search").hidden = true;
  say("refusal", "");
  $("last").before($("refusal"));
  if (list?.text && list.text !== $("urls").value) showList(null);
  showWords();
  countOptions();
  keepDraft();
}

const controls = () => [...$("new").querySelectorAll("[id]:is(textarea, select, input:not([type=file]))")];
const holder = (control) => (control.type === "checkbox" ? "checked" : "value");

// So that a reload keeps the form. It goes when the tab is closed.
function keepDraft() {
  const values = Object.fromEntries(controls().map((control) => [control.id, control[holder(control)]]));
  try {
    sessionStorage.setItem("draft", JSON.stringify({ values, answers, otherOptions, list }));
  } catch {
    sessionStorage.removeItem("draft"); // it is too large, and an older one would mislead
  }
}

function restoreDraft() {
  const draft = JSON.parse(sessionStorage.getItem("draft"));
  if (!draft) return;
  for (const control of controls()) control[holder(control)] = draft.values[control.id] ?? "";
  ({ answers, otherOptions } = draft);
  showList(draft.list);
  $("options").open = countOptions() > 0;
}

function clearForm() {
  [answers, otherOptions] = [{}, {}];
  $("keywords").value = $("urls").value = "";
  $("options").open = false;
  showOptions({});
  showList(null);
  edited();
}

async function editOrder({ keywords = [], urls, site_list, options = {} }) {
  const kept = site_list ? await get(`lists/${site_list}`) : null;
  $("new").reset();
  answers = { operators: "query", figure: "phone" };
  const { query = [], phone = [] } = options;
  const typable = query.filter((each) => understand(each, answers).queries[0] === each);
  $("keywords").value = [...keywords.map(lineFor), ...typable, ...phone].join("\n");
  $("urls").value = (urls ?? []).join("\n");
  showOptions({ ...options, phone: [], query: query.filter((each) => !typable.includes(each)) });
  showList(kept);
  edited();
  location.hash = "";
}

$("new").addEventListener("input", edited);
$("new").addEventListener("reset", clearForm);
$("new").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt($("start"), "refusal", () => startHunt(typedSites));
});
$("new").addEventListener(
  "keydown",
  (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && $("new").requestSubmit(),
);
$("search").onclick = () => attempt($("search"), "refusal", () => startHunt(() => ({})));
$("upload").onclick = () => $("file").click();
$("file").onchange = () => upload($("file").files[0]);
for (const kind of ["dragover", "dragleave", "drop"]) {
  $("home").addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.toggle("over", kind === "dragover");
    if (kind === "drop") upload(event.dataTransfer.files[0]);
  });
}
restoreDraft();
edited();
