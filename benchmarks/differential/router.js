// A small history router. The root element names its style and its quirk, which routed.py explains.
(() => {
  const { style, quirk } = document.documentElement.dataset;
  const main = document.querySelector("main");
  const json = async (path) => (await fetch(path)).json();
  const paragraph = (textContent) => Object.assign(document.createElement("p"), { textContent });
  let lastTurn = 0;

  async function content(path, isByLink) {
    const reply = await fetch(style.startsWith("swap") ? path : `${path}.json`, {
      headers: isByLink ? { "X-Routed": "1" } : {},
    });
    if (!style.startsWith("swap")) return reply.json();
    const next = new DOMParser().parseFromString(await reply.text(), "text/html");
    return { title: next.title, html: next.querySelector("main").innerHTML };
  }

  function startEffects() {
    for (const element of main.querySelectorAll("[data-effect]")) {
      const { effect, source, ms } = element.dataset;
      const target = effect === "toast" ? document.body : element;
      json(source).then((word) => setTimeout(() => target.append(paragraph(word)), Number(ms)));
    }
  }

  async function draw(path, isByLink) {
    const turn = ++lastTurn;
    const { title, html } = await content(path, isByLink);
    if (turn !== lastTurn) return;
    const lastLead = document.getElementById("lead")?.textContent;
    document.title = title;
    if (style === "swap-and-run") main.replaceChildren(document.createRange().createContextualFragment(html));
    else main.innerHTML = html;
    if (quirk === "leak" && lastLead) main.append(paragraph(`You last read: ${lastLead}`));
    startEffects();
  }

  function follow(event) {
    const link = event.target.closest("a[href]");
    if (!link) return;
    event.preventDefault();
    // Some routers change the address first, and others when the page is there.
    if (style === "hydrated") {
      draw(link.pathname, true).then(() => history.pushState(null, "", link.href));
    } else {
      history.pushState(null, "", link.href);
      draw(link.pathname, true);
    }
  }

  // As in React, the routers that draw from JSON know only their own links.
  const listeners = style.startsWith("swap") ? [document] : document.querySelectorAll("nav a");
  for (const listener of listeners) listener.addEventListener("click", follow);
  addEventListener("popstate", () => draw(location.pathname, true));
  if (style === "shell") draw(location.pathname, false);
  else startEffects();
  if (quirk === "greeting") {
    const greeting = paragraph("");
    main.before(greeting);
    json("greeting.json").then((word) => greeting.append(word));
    addEventListener("click", () => greeting.remove());
  }
})();
