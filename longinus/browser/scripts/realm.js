// What the browser gave a document or a worker, before the page can replace it, and ways to notice its use.
// The built-in names that this exports stand in for the realm's own in every module, with no import.

export const { Map, Set, WeakSet, WeakRef, Promise, Proxy, Math, Object, Reflect, String, Event } = self;

export const unbound = (method) => Function.call.bind(method);
export const getter = (owner, name) => unbound(Object.getOwnPropertyDescriptor(owner, name).get);
export const listen = unbound(EventTarget.prototype.addEventListener);

// These keep to real time.
export const now = performance.now.bind(performance);
export const nativeTimeout = setTimeout.bind(self);
export const nativeClear = clearTimeout.bind(self);
export const nativeFrame = self.requestAnimationFrame?.bind(self);

// In a sandbox that allows no scripts no timer ever fires, and there is nothing to wait for.
const askMedia = self.matchMedia?.bind(self);
export const isInert = () => !!askMedia?.("(scripting: none)").matches;
export const sleep = (ms) => new Promise((done) => (isInert() ? done() : nativeTimeout(done, ms)));

const { MessageChannel } = self;
const post = unbound(MessagePort.prototype.postMessage);
const awaitingTurns = [];
let channel = null;

// Resolves after the tasks that are queued now. A timer would take 4 ms for that.
export function turn() {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = () => awaitingTurns.shift()();
  }
  post(channel.port2, 0);
  return new Promise((done) => awaitingTurns.push(done));
}

// Calls `notice` ahead of each call of the named functions.
export function before(owner, names, notice) {
  for (const name of names.split(" ")) {
    const original = owner?.[name];
    if (typeof original !== "function") continue;
    owner[name] = new Proxy(original, {
      apply: (target, self, args) => (notice(name, self, args), Reflect.apply(target, self, args)),
      construct: (target, args, kind) => (notice(name, null, args), Reflect.construct(target, args, kind)),
    });
  }
}

// Gives the page what `change` makes of the result of each call of the named functions.
export function after(owner, names, change) {
  for (const name of names.split(" ")) {
    const original = owner?.[name];
    if (typeof original !== "function") continue;
    owner[name] = new Proxy(original, {
      apply: (target, self, args) => change(Reflect.apply(target, self, args), self, args),
      construct: (target, args, kind) => change(Reflect.construct(target, args, kind), null, args),
    });
  }
}

// As `before`, for a property; `way` is "get" or "set".
export function beforeAccess(owner, names, way, notice) {
  for (const name of names.split(" ")) {
    const property = owner && Object.getOwnPropertyDescriptor(owner, name);
    const original = property?.[way];
    if (!original) continue;
    property[way] = function (...args) {
      notice(name, this, args);
      return original.apply(this, args);
    };
    Object.defineProperty(owner, name, property);
  }
}

// As `after`, for the value of a property.
export function afterAccess(owner, name, change) {
  const property = owner && Object.getOwnPropertyDescriptor(owner, name);
  const original = property?.get;
  if (!original) return;
  property.get = function () {
    return change(original.call(this));
  };
  Object.defineProperty(owner, name, property);
}
