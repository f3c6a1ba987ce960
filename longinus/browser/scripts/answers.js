// Tells whether the page uses an answer: the stand-in that a request gets when we hold it back, or one that is an error.
// This also runs in workers, so it imports nothing that needs a window.

import { tell } from "./tell.js";

export const noteListening = (() => {
  const watch = (owner, names, notice) => {
    for (const name of names.split(" ")) {
      const property = Object.getOwnPropertyDescriptor(owner, name);
      const way = property?.get ? "get" : "value";
      if (!property) continue;
      property[way] = new Proxy(property[way], { apply: (target, self, args) => notice(self, () => Reflect.apply(target, self, args), name) });
      Object.defineProperty(owner, name, property);
    }
  };

  // A library may read and parse every answer. So a stand-in that was parsed is used only if its value is looked into.
  const lookedInto = new Set();
  const noteStandIn = (number, read) => lookedInto.has(number) || tell({ standIn: number, read });
  function valueOf(number) {
    noteStandIn(number, false);
    const refuse = () => {
      noteStandIn(number, true);
      lookedInto.add(number);
      throw new TypeError("Failed to fetch");
    };
    return new Proxy({}, { get: (_, name) => (name === "then" ? undefined : refuse()), has: refuse, ownKeys: refuse });
  }
  const numberIn = (type) => type?.match(/stand-in=(\d+)/)?.[1];
  let anyStandIn = false;
  JSON.parse = new Proxy(JSON.parse, {
    apply(target, self, args) {
      const spaces = anyStandIn && typeof args[0] === "string" && args[0].match(/^\t\r( *)\r\t$/);
      return spaces ? valueOf(`${spaces[1].length}`) : Reflect.apply(target, self, args);
    },
  });
  const readStandIn = (number) => ((anyStandIn = true), noteStandIn(number, true));

  const errors = new WeakMap(); // for an answer that is one, the address that was asked for
  const addressOf = (url) => URL.parse(url, self.document?.baseURI ?? location.href)?.href.split("#")[0];
  const noteError = (url, read) => url && tell({ failed: url, read });
  const readError = (answer) => errors.has(answer) && (noteError(errors.get(answer), true), errors.delete(answer));

  const statusOf = Function.call.bind(Object.getOwnPropertyDescriptor(Response.prototype, "status").get);
  watch(Response.prototype, "ok status", (response, original) => (readError(response), original()));
  watch(Response.prototype, "body json text arrayBuffer blob bytes formData", (response, original, name) => {
    const number = numberIn(response.headers.get("content-type"));
    readError(response);
    if (number && name === "json") return original().catch(() => valueOf(number));
    if (number) readStandIn(number);
    return original();
  });
  const { clone } = Response.prototype;
  watch(Response.prototype, "clone", (response, original) => {
    const copy = original();
    if (errors.has(response)) errors.set(copy, errors.get(response));
    return copy;
  });

  // With no answer to watch, all that we can see is whether the page waits for one. `await` calls `then` on a subclass.
  const NativePromise = Promise;
  const awaited = new WeakSet();
  class Answer extends NativePromise {
    static [Symbol.species] = NativePromise;
    then(onAnswer, onFailure) {
      if (typeof onAnswer === "function") awaited.add(this);
      return super.then(onAnswer, onFailure);
    }
  }
  const nativeFetch = fetch;
  self.fetch = function (...args) {
    const asked = nativeFetch(...args);
    const url = () => addressOf(/** @type {Request} */ (args[0])?.url ?? args[0]);
    const answer = new Answer((resolve, reject) =>
      asked.then(
        (response) => {
          // A request for what may not be cached stays open until its body is read, and some pages never read it.
          if (/no-store/.test(response.headers.get("cache-control"))) clone.call(response).arrayBuffer().catch(() => {});
          if (statusOf(response) >= 400 || !statusOf(response)) (errors.set(response, url()), noteError(url(), false));
          resolve(response);
        },
        (error) => (reject(error), noteError(url(), awaited.has(answer))),
      ),
    );
    return answer;
  };

  if (!self.XMLHttpRequest) return () => {};
  const XHR = XMLHttpRequest.prototype;
  const [addresses, { addEventListener, getResponseHeader }] = [new WeakMap(), XHR];
  const codeOf = Function.call.bind(Object.getOwnPropertyDescriptor(XHR, "status").get);
  function onEnd({ target }) {
    const waits = awaited.has(target) || !!(target.onload || target.onreadystatechange || target.onloadend);
    if (codeOf(target) >= 400 || !codeOf(target)) noteError(addresses.get(target), !codeOf(target) && waits);
  }
  const hear = (request, type) => request instanceof XMLHttpRequest && /^(load|readystatechange|loadend)$/.test(type) && awaited.add(request);
  XHR.open = new Proxy(XHR.open, {
    apply(target, request, args) {
      const waits = awaited.has(request);
      addresses.set(request, addressOf(args[1]));
      addEventListener.call(request, "loadend", onEnd);
      if (!waits) awaited.delete(request); // our own listener does not count
      return Reflect.apply(target, request, args);
    },
  });
  watch(XHR, "status response responseText responseXML", (request, original, name) => {
    if (codeOf(request) >= 400) noteError(addresses.get(request), true);
    const number = name !== "status" && numberIn(getResponseHeader.call(request, "content-type"));
    if (number && name === "response" && request.responseType === "json") return valueOf(number);
    if (number) readStandIn(number);
    return original();
  });
  return hear;
})();
