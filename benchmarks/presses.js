// Draws the pages of presses.py. A panel has a word, and may have widgets and buttons that act.

const main = document.querySelector("main");
const [tree, [MORE, NEXT, CLOSE]] = JSON.parse(atob(main.dataset.tree));
const uses = (kind) => JSON.stringify(tree).includes(`["${kind}",`);
const socket = uses("socket") && new WebSocket(`ws://${location.host}/socket`);
const code = `onmessage = () => setTimeout(() => fetch("${origin}/act/worker", {method: "POST"}), 300)`;
const worker = uses("worker") && new Worker(URL.createObjectURL(new Blob([code])));
const post = (url, body) => fetch(url, { method: "POST", body });

function add(parent, tag, text = "", attributes = {}) {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}

document.addEventListener("click", (event) => event.composedPath()[0].whenPressed?.());
function control(parent, label, event, act, attributes) {
  const element = add(parent, event === "click" ? "button" : "span", label, { style: "cursor: pointer", ...attributes });
  if (event === "delegated") element.whenPressed = act;
  else element.addEventListener(event, act);
  return element;
}

const SOURCES = {
  page: async (word) => word,
  timer: (word) => new Promise((done) => setTimeout(done, 250, word)),
  get: async (word) => (await fetch(`/part?text=${word}`)).text(),
  post: async (word) => (await post("/search", `text=${word}`)).text(),
  graphql: async (word) => (await post("/graphql", JSON.stringify({ query: "{ note }", at: `text=${word}` }))).text(),
};

const ACTS = {
  post: () => post("/act/post"),
  delete: () => fetch("/act/delete", { method: "DELETE" }),
  token: () => (new Image().src = "/act/image?csrf_token=1f2e3d4c5b6a"),
  beacon: () => navigator.sendBeacon("/act/beacon", "1"),
  later: () => setTimeout(() => post("/act/later"), 2500),
  socket: () => socket.send("hello"),
  worker: () => worker.postMessage(1),
  mutation: () => post("/graphql", JSON.stringify({ query: "mutation { vote }" })),
  form: () => add(document.body, "form", "", { method: "post", action: "/act/form" }).submit(),
};

async function show(parent, panel, keeps) {
  if (!keeps) parent.replaceChildren();
  const box = add(parent, "div");
  add(box, "p", await SOURCES[panel.source](panel.word));
  for (const [kind, label] of panel.acts) control(add(box, "p"), label, "click", ACTS[kind]);
  for (const widget of panel.widgets) {
    const host = add(box, "div");
    WIDGETS[widget.kind](widget.shadow ? host.attachShadow({ mode: "closed" }) : host, widget);
  }
}

const WIDGETS = {
  tabs(parent, { panels, labels, event }) {
    const [list, body] = [add(parent, "div", "", { role: "tablist" }), add(parent, "div")];
    labels.forEach((label, n) => control(list, label, event, () => show(body, panels[n]), { role: "tab" }));
    show(body, panels[0]);
  },
  accordion(parent, { panels, labels, event }) {
    const items = labels.map((label, n) => {
      const item = add(parent, "div");
      const head = control(item, label, event, () => open(head.ariaExpanded === "true" ? -1 : n), { "aria-expanded": false });
      return [head, add(item, "div")];
    });
    const open = (chosen) =>
      items.forEach(([head, body], n) => {
        head.ariaExpanded = n === chosen;
        n === chosen ? show(body, panels[n]) : body.replaceChildren();
      });
  },
  details(parent, { panels, labels }) {
    const details = add(parent, "details");
    add(details, "summary", labels[0]);
    const body = add(details, "div");
    details.addEventListener("toggle", () => show(body, panels[0]), { once: true });
  },
  pager(parent, { panels, event }) {
    const [body, bar] = [add(parent, "div"), add(parent, "div", "", { class: "pagination" })];
    const turn = (at) => {
      show(body, panels[at]);
      bar.replaceChildren();
      panels.forEach((_, n) => Math.abs(n - at) === 1 && control(bar, n + 1, event, () => turn(n)));
    };
    turn(0);
  },
  more(parent, { panels, event }) {
    const body = add(parent, "div");
    let at = 0;
    const button = control(parent, MORE, event, () => (show(body, panels[++at], true), panels[at + 1] || button.remove()));
    show(body, panels[0]);
  },
  carousel(parent, { panels, event }) {
    const body = add(parent, "div");
    let at = 0;
    control(parent, NEXT, event, () => show(body, panels[++at % panels.length]));
    show(body, panels[0]);
  },
  dialog(parent, { panels, labels, event }) {
    control(parent, labels[0], event, () => {
      if (parent.querySelector("[role=dialog]")) return;
      const box = add(parent, "div", "", { role: "dialog", style: "position: fixed; inset: 20%; background: white" });
      control(box, CLOSE, event, () => box.remove());
      show(add(box, "div"), panels[0]);
    });
  },
  select(parent, { panels, labels }) {
    const [select, body] = [add(parent, "select"), add(parent, "div")];
    labels.forEach((label) => add(select, "option", label));
    select.onchange = () => show(body, panels[select.selectedIndex]);
    show(body, panels[0]);
  },
  tooltip(parent, { panels, labels }) {
    const [term, body] = [add(parent, "u", labels[0]), add(parent, "div")];
    term.addEventListener("mouseenter", () => setTimeout(show, 400, body, panels[0]));
  },
};

show(main, tree);
