// The least that lets a page's timers run ahead: it jumps to the next one whenever no request or database is opening.
(() => {
  const realTimeout = setTimeout.bind(window), realClear = clearTimeout.bind(window);
  const realNow = performance.now.bind(performance), realDate = Date.now;
  const timers = new Map();
  let skipped = 0, lastId = 0, pending = 0, onIdle = () => {};
  const now = (performance.now = () => realNow() + skipped);
  Date.now = () => realDate() + Math.round(skipped);

  function schedule(id, job, delay, repeats) {
    const fire = () => {
      cancel(id);
      if (repeats) schedule(id, job, Math.max(delay, 4), true);
      job();
    };
    timers.set(id, { fire, due: now() + delay, real: realTimeout(fire, delay) });
    return id;
  }
  function cancel(id) {
    realClear(timers.get(id)?.real);
    timers.delete(id);
  }
  window.setTimeout = (job, delay, ...rest) => schedule(++lastId, () => job(...rest), Number(delay) || 0, false);
  window.setInterval = (job, delay, ...rest) => schedule(++lastId, () => job(...rest), Number(delay) || 0, true);
  window.clearTimeout = window.clearInterval = cancel;

  function count(owner, name, whenOver) {
    const original = owner[name];
    owner[name] = function (...rest) {
      const result = original.apply(this, rest);
      pending++;
      whenOver(this, result, () => --pending || onIdle());
      return result;
    };
  }
  const settles = (_, promise, done) => promise.then(done, done);
  count(window, "fetch", settles);
  count(Response.prototype, "json", settles);
  count(Response.prototype, "text", settles);
  count(XMLHttpRequest.prototype, "send", (request, _, done) => request.addEventListener("loadend", done, { once: true }));
  count(IDBFactory.prototype, "open", (_, request, done) => {
    request.addEventListener("success", done);
    request.addEventListener("error", done);
  });

  const heading = () => document.querySelector("h1")?.textContent;

  // A router has drawn its page when the heading is no longer the one from `before`.
  window.newHeading = (before) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(look);
      function look() {
        if (!heading() || heading() === before) return;
        observer.disconnect();
        resolve(true);
      }
      observer.observe(document, { subtree: true, childList: true, characterData: true });
      look();
    });

  window.routeTo = (url) => {
    const hasCome = newHeading(heading());
    [...document.links].find((link) => link.href === url).click();
    return hasCome;
  };

  window.htmlAfter = async (ms) => {
    const end = now() + ms;
    await new Promise(requestAnimationFrame);
    for (;;) {
      await scheduler.postTask(() => {});
      if (pending) {
        await new Promise((resolve) => (onIdle = resolve));
        continue;
      }
      const [next] = [...timers.values()].sort((one, other) => one.due - other.due);
      if (!next || next.due > end) return document.documentElement.outerHTML;
      skipped += Math.max(0, next.due - now());
      try {
        next.fire();
      } catch (error) {
        reportError(error);
      }
    }
  };
})();
