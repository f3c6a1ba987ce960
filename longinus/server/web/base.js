// What every part of the page uses: making elements, and asking the server.
"use strict";

const $ = (id) => document.getElementById(id);
const linesOf = (text) =>
  text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
const figure = (number) => number.toLocaleString("en");
const counted = (number, noun, plural = `${noun}s`) => `${figure(number)} ${number === 1 ? noun : plural}`;
const dated = (moment) => new Date(moment).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
const hasEnded = (job) => !["queued", "running"].includes(job.state);
const pagesRead = (job) => (job.summary ? job.summary.pages.read + job.summary.pages.partial : 0);

let token = sessionStorage.getItem("token") ?? "";
let wake = () => {}; // makes the page ask the server now

// Strings become text nodes, so nothing from a hunted page is ever read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function outward(url, text = url, className = "") {
  const link = /^https?:/i.test(url) ? { href: url, target: "_blank", rel: "noreferrer" } : {};
  return element("a", { ...link, className }, text.length > 200 ? `${text.slice(0, 200)}…` : text);
}

const badge = (text, tone = "") => element("strong", { className: `badge ${tone}` }, text);

function say(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
  $(id).hidden = !text;
}

// Makes an element's children anew only when `key` changes, so that asking the server often never takes the focus.
function fill(id, key, make) {
  if ($(id).key === JSON.stringify(key)) return;
  $(id).key = JSON.stringify(key);
  $(id).replaceChildren(...make().filter(Boolean));
}

// Unlike fetch, this tells how much of a file has been sent.
const sendFile = (path, { method, headers, body }, onprogress) =>
  new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, path);
    Object.entries(headers).forEach(([name, value]) => request.setRequestHeader(name, value));
    request.upload.onprogress = onprogress;
    request.onload = () => resolve(new Response(request.response, { status: request.status }));
    request.onerror = request.onabort = reject;
    request.send(body);
  });

async function ask(path, method = "GET", body = undefined, { headers: more, onprogress } = {}) {
  const sent = token;
  const isFile = body instanceof Blob;
  const type = isFile ? "application/octet-stream" : "application/json";
  const headers = { "Content-Type": type, ...more, ...(token && { Authorization: `Bearer ${token}` }) };
  const replying = isFile
    ? sendFile(path, { method, headers, body }, onprogress)
    : fetch(path, { method, headers, body: JSON.stringify(body) });
  const reply = await replying.catch(() => {
    throw new Error("Longinus did not answer. See that it is still running, and try again.");
  });
  if (sent === token) {
    const locked = reply.status === 401;
    const newly = locked && $("sign-in").hidden;
    $("sign-in").hidden = !locked;
    $("wrong").hidden = !(locked && token);
    document.querySelector("main").hidden = locked;
    if (newly) $("token").focus();
  }
  if (reply.ok) return reply;
  const { detail } = await reply.json().catch(() => ({ detail: "Something went wrong on the server. Try again." }));
  throw Object.assign(new Error(detail), { status: reply.status });
}

const get = async (...request) => (await ask(...request)).json();
// The server makes one hunt of an order that comes twice with the same key.
const sendOrder = (order, key) => get("jobs", "POST", order, { headers: { "Idempotency-Key": key } });

// An action of the user's. It is not started again while it runs, and what goes wrong is told in the element `alert`.
// A disabled button would lose the focus.
async function attempt(control, alert, action) {
  if (control.ariaDisabled === "true") return;
  control.ariaDisabled = "true";
  say(alert, "");
  try {
    await action();
  } catch (error) {
    say(alert, plain(error.message));
    $(alert).scrollIntoView({ block: "nearest" });
  }
  control.ariaDisabled = null;
  wake();
}

function button(text, alert, action) {
  const made = element("button", { type: "button", className: "link" }, text);
  made.onclick = () => attempt(made, alert, action);
  return made;
}

// The server's messages also serve programmers. The page has buttons instead of their advice on flags.
function plain(message) {
  const isAdvice = (clause) => /(^|[\s(`])--[a-z]|\w=True|`longinus /.test(clause) && !/started with/.test(clause);
  const [first, ...rest] = message.replace(/^[a-z_]+(\.\w+)*: (?=[A-Z])/, "").split(/(?<=[.;]) /);
  return [first, ...rest.filter((clause) => !isAdvice(clause))]
    .join(" ")
    .replace(/;$/, "")
    .replace(/`([^`]*)`/g, "“$1”");
}
