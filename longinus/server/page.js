"use strict";

const MOST_SHOWN = 100;
const $ = (id) => document.getElementById(id);
const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const hasEnded = (job) => !["queued", "running"].includes(job.state);

let token = sessionStorage.getItem("token") ?? "";
let watched = { id: "", after: 0 };
let listed = "";
let wake = () => {};

// Strings become text nodes, so nothing from a hunted page is ever read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function say(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
  $(id).hidden = !text;
}

async function ask(path, method = "GET", body = undefined) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const sent = token;
  const reply = await fetch(path, { method, headers, body: JSON.stringify(body) });
  if (sent === token) {
    const locked = reply.status === 401;
    $("sign-in").hidden = !locked;
    $("wrong").hidden = !(locked && token);
    document.querySelector("main").hidden = locked;
  }
  if (!reply.ok) throw Object.assign(new Error((await reply.json()).detail), { status: reply.status });
  return reply;
}

function badge(job) {
  const done = job.summary?.complete ? ["Complete", "good"] : ["Not complete", "warn"];
  const others = { queued: ["Waiting"], running: ["Running"], failed: ["Failed", "warn"], cancelled: ["Stopped", "warn"] };
  const [textContent, tone = ""] = others[job.state] ?? done;
  return { textContent, className: `badge ${tone}` };
}

function showJobs(jobs) {
  const now = JSON.stringify(jobs.map((job) => [job.id, job.state]));
  if (now === listed) return;
  listed = now;
  $("earlier").hidden = !jobs.length;
  $("jobs").replaceChildren(...jobs.map((job) => element("li", {},
    element("a", { href: `#${job.id}` }, job.title),
    element("small", {}, new Date(job.created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })),
    element("strong", badge(job)))));
}

function showJob(job) {
  say("title", job.title);
  say("verdict", job.verdict);
  Object.assign($("state"), badge(job));
  const pages = job.summary?.pages ?? { excluded: 0, queued: 0 };
  const total = Object.values(pages).reduce((sum, count) => sum + count) - pages.excluded;
  Object.assign($("progress"), { max: total || 1, value: total - pages.queued });
  $("progress").hidden = $("cancel").hidden = hasEnded(job);
  Object.assign($("report"), { href: `jobs/${job.id}/report`, hidden: !total });
  const problems = job.problems.map((page) => `${page.url}: ${page.detail ?? page.reason ?? page.state}`);
  const notes = [job.error, ...job.warnings, ...problems].filter(Boolean);
  $("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  $("job").hidden = false;
}

function showResult(line) {
  if (!["hit", "item"].includes(line.type)) return;
  if ($("hits").children.length >= MOST_SHOWN) return void ($("more").hidden = false);
  const link = /^https?:/.test(line.url) ? { href: line.url, target: "_blank", rel: "noreferrer" } : {};
  const text = line.type === "hit" ? line.snippets[0] ?? "" : Object.values(line.fields).join(" · ");
  $("hits").append(element("li", {},
    element("a", link, (line.title || line.url).slice(0, 200)),
    element("p", { className: "soft" }, line.type === "hit" ? `${line.keyword} ×${line.count} · ${line.url}` : ""),
    element("p", {}, text.slice(0, 500))));
}

async function watch(id) {
  if (id !== watched.id) {
    watched = { id, after: 0 };
    $("hits").replaceChildren();
    $("job").hidden = $("more").hidden = true;
  }
  if (!/^\w+$/.test(id) || watched.over) return;
  const job = await (await ask(`jobs/${id}`)).json();
  while (watched.after < job.results && $("more").hidden) {
    const lines = linesOf(await (await ask(`jobs/${id}/results?after=${watched.after}`)).text());
    watched.after += lines.length;
    lines.forEach((line) => showResult(JSON.parse(line)));
  }
  const fresh = $("job").hidden;
  showJob(job);
  if (fresh) $("job").scrollIntoView({ block: "nearest" });
  watched.over = hasEnded(job);
}

async function poll() {
  for (;;) {
    const woken = new Promise((resolve) => (wake = resolve));
    try {
      await watch(location.hash.slice(1));
      showJobs(await (await ask("jobs")).json());
      $("offline").hidden = true;
    } catch (error) {
      $("offline").hidden = Boolean(error.status);
      if (error.status === 404) location.hash = "";
    }
    await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, document.hidden ? 5000 : 1000))]);
  }
}

function on(id, kind, action) {
  $(id).addEventListener(kind, async (event) => {
    say("refusal", "");
    try {
      await action(event);
    } catch (error) {
      say("refusal", error.message);
    }
    wake();
  });
}

on("sign-in", "submit", (event) => {
  event.preventDefault();
  // A header cannot carry the rest, and no token has it.
  token = $("token").value.trim().replace(/[^ -~]/g, "?");
  sessionStorage.setItem("token", token);
});

on("new", "submit", async (event) => {
  event.preventDefault();
  const urls = linesOf($("urls").value);
  const options = {
    ...($("reach").value === "page" ? { depth: 0 } : { strategy: $("reach").value }),
    word: $("word").checked,
    max_pages: Number($("most").value) || null,
  };
  const order = { kind: "hunt", keywords: linesOf($("keywords").value), urls: urls.length ? urls : null, options };
  $("start").disabled = true;
  try {
    location.hash = (await (await ask("jobs", "POST", order)).json()).id;
  } finally {
    $("start").disabled = false;
  }
});

on("cancel", "click", () => ask(`jobs/${watched.id}`, "DELETE"));

// A link cannot carry the token. The tab is opened before the wait, or it would count as a pop-up.
on("report", "click", async (event) => {
  if (!token) return;
  event.preventDefault();
  const tab = window.open();
  try {
    tab.location = URL.createObjectURL(await (await ask($("report").href)).blob());
  } catch (error) {
    tab?.close();
    throw error;
  }
});

addEventListener("hashchange", () => wake());
poll();
