// What a document or a worker has begun and the browser has yet to finish. The clock does not jump past it.
// Requests and sockets are also followed from outside, where those of tags and imports can be seen.

import { after, afterAccess, before, listen, nativeClear, nativeTimeout, now, turn } from "./realm.js";

const REQUEST_MS = 1000; // after which a request is left to those who follow it from outside
const MAYBE_MS = 250; // for what may never end, or does not tell when it has
const FIRST_MESSAGE_MS = 500; // for a worker that may never get one
const MOST_MESSAGES = 10_000; // in one chain that changes no text

const open = new Set();
/** @type {(value?: unknown) => void} */
let wake = () => {};
let chained = 0;
export let messages = 0; // sent or received
export let workersStarted = 0;

// Gives the function that ends it. Work that is sure to end has no limit, since a busy machine may take any time.
export function beginWork(limit = Infinity) {
  const work = { until: now() + limit };
  open.add(work);
  return () => {
    open.delete(work);
    wake();
  };
}

export const mayBeWorking = () => void beginWork(MAYBE_MS);
export const forgetWork = () => open.clear();
export const renewMessages = () => (chained = 0);

function isWorking() {
  for (const work of open) if (work.until < now()) open.delete(work);
  return open.size > 0;
}

// Resolves to false if there is still work at the real time `end`.
export async function idle(end) {
  for (let quietTurns = 0; quietTurns < 2; ) {
    const seen = messages;
    await turn();
    quietTurns = messages === seen || ++chained > MOST_MESSAGES ? quietTurns + 1 : 0;
    if (isWorking()) {
      quietTurns = 0;
      let timer = 0;
      await new Promise((done) => ((wake = done), (timer = nativeTimeout(done, 50))));
      nativeClear(timer);
    }
    if (!quietTurns && now() > end) return false;
  }
  return true;
}

const promised = (limit) => (result) => (result?.finally ? result.finally(beginWork(limit)) : result);
const [sure, requested, maybe] = [Infinity, REQUEST_MS, MAYBE_MS].map(promised);

function until(types, target, limit) {
  const end = beginWork(limit);
  for (const type of types.split(" ")) listen(target, type, end);
  return target;
}

after(self, "fetch", requested);
after(Response.prototype, "json text arrayBuffer blob bytes formData", requested);
before(self.XMLHttpRequest?.prototype, "send", (_, request) => until("loadend", request, REQUEST_MS));
after(self, "createImageBitmap", sure);
after(self.WebAssembly, "compile instantiate", sure);
after(self.WebAssembly, "compileStreaming instantiateStreaming", sure);
after(Blob.prototype, "text arrayBuffer bytes", sure);
after(self.Scheduler?.prototype, "yield", sure);
after(self.Scheduler?.prototype, "postTask", (task, _, [, options]) => (options?.delay ? task : requested(task)));
after(ReadableStreamDefaultReader.prototype, "read", maybe);
before(ReadableStream.prototype, "pipeTo pipeThrough", mayBeWorking);
before(FileReader.prototype, "readAsText readAsDataURL readAsArrayBuffer readAsBinaryString", (_, reader) =>
  until("loadend", reader),
);

// To wrap an interface makes the browser build it, so the rare ones wait until the page reaches for them.
function onceReached(owner, name, wrap) {
  let isWrapped = false;
  afterAccess(owner, name, (value) => {
    if (!isWrapped) wrap(Object.getPrototypeOf(value));
    isWrapped = true;
    return value;
  });
}
const globals = self.WorkerGlobalScope?.prototype ?? self;
const navigators = (self.WorkerNavigator ?? self.Navigator).prototype;
onceReached(Crypto.prototype, "subtle", (subtle) =>
  after(subtle, "digest encrypt decrypt sign verify importKey exportKey generateKey deriveKey deriveBits unwrapKey", sure),
);
onceReached(globals, "indexedDB", (factory) => {
  after(factory, "open deleteDatabase", (request) => until("success error blocked", request));
  after(factory, "databases", sure);
  after(IDBDatabase.prototype, "transaction", (transaction) => until("complete abort", transaction));
});
onceReached(globals, "caches", (storage) => {
  after(storage, "open has keys match delete", sure);
  after(Cache.prototype, "add addAll put keys match matchAll delete", requested);
});
onceReached(globals, "cookieStore", (store) => after(store, "get getAll set delete", sure));
onceReached(navigators, "storage", (storage) => after(storage, "estimate persist persisted getDirectory", sure));
onceReached(navigators, "permissions", (permissions) => after(permissions, "query", sure));
onceReached(navigators, "locks", (locks) => after(locks, "request query", requested));
onceReached(navigators, "serviceWorker", (container) => {
  after(container, "getRegistration getRegistrations", sure);
  after(container, "register", (registered) => sure(registered).finally(mayBeWorking));
});
onceReached(navigators, "userAgentData", (data) => after(data, "getHighEntropyValues", sure));
for (const name of ["geolocation", "mediaDevices", "credentials", "gpu"]) onceReached(navigators, name, mayBeWorking);

const noteMessage = () => void messages++;
for (const kind of [MessagePort, self.Worker, BroadcastChannel]) before(kind?.prototype, "postMessage", noteMessage);
before(self, "postMessage", noteMessage);
listen(self, "message", noteMessage);
// What a page posts to a new worker is handed over only after the worker's script has run, by way of the page's thread.
if (self.WorkerGlobalScope) until("message", self, FIRST_MESSAGE_MS);

// Once a worker has started it has a clock of its own. Until then only this count tells of it.
after(self, "Worker", (worker) => {
  workersStarted++;
  listen(worker, "error", (event) => event.message ?? workersStarted--);
  return worker;
});
before(self.Worker?.prototype, "terminate", () => workersStarted--);
