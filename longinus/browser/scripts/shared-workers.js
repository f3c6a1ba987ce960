// Runs a shared worker as a worker of its page. The browser starts a real one without waiting for us, and if we are
// late, none of its requests can ever be held back. A tab has only one page, so there is nobody else to share it with.

import { listen } from "./realm.js";

const MARK = "longinus-shared "; // starts the name of such a worker, and is the message that connects to it
const { MessageChannel, MessageEvent } = self;
const started = new Map();

// The documents of one origin share the workers of the uppermost, which outlives the others.
export function sharedWorker(url, options) {
  try {
    if (window !== top) return top.__longinus.sharedWorker(url, options);
  } catch {} // the page is of another origin
  const key = `${url} ${options.name}`;
  if (!started.has(key)) started.set(key, new Worker(url, { ...options, name: MARK + options.name }));
  return started.get(key);
}

class SharedWorker extends EventTarget {
  onerror = null;

  constructor(url, nameOrOptions = "") {
    super();
    const options = typeof nameOrOptions === "object" ? nameOrOptions : { name: nameOrOptions };
    const worker = sharedWorker(new URL(url, document.baseURI).href, { name: "", ...options });
    const { port1, port2 } = new MessageChannel();
    this.port = port1;
    worker.postMessage(MARK, [port2]);
    listen(this, "error", (event) => this.onerror?.(event));
    listen(worker, "error", (event) => {
      // Only a failure to load is told to the page. What the worker throws stays with it.
      if (event.message === undefined) this.dispatchEvent(new Event("error"));
      else event.preventDefault();
    });
  }
}

function poseAsShared() {
  const name = self.name.slice(MARK.length);
  const scope = /** @type {any} */ (self);
  Object.assign(scope, { name, onconnect: null, SharedWorkerGlobalScope: scope.DedicatedWorkerGlobalScope });
  delete scope.DedicatedWorkerGlobalScope;
  listen(self, "connect", (event) => scope.onconnect?.(event));
  listen(self, "message", (event) => {
    event.stopImmediatePropagation();
    self.dispatchEvent(new MessageEvent("connect", { data: "", ports: event.ports, source: event.ports[0] }));
  });
}

if (self.SharedWorker) Object.assign(self, { SharedWorker });
else if (self.name.startsWith(MARK)) poseAsShared();
