// The page's timers, and its clock, which is real time plus our jumps.
//
// Timers keep a time of their own, which never passes one that is due. So a busy machine delays them all alike, and
// changes neither their order nor how many fit into a wait.

import { phase, provoked } from "./phase.js";
import { after, afterAccess, nativeClear, nativeTimeout, now, turn } from "./realm.js";

const FRAME_MS = 16;
const IDLE_MS = 20; // the length of an idle period, which a page may use up

export const SLOW_MS = 1000; // a longer timer is its page's own business. A quicker one may keep the app itself going.
export const isSlowAndOwn = (timer) => !timer.provoked && timer.delay > SLOW_MS;

export const timers = new Map();
export let runningTimer = null;
// A timer and all that it sets, directly or after an answer, are one series. It is taken for the cause of all that
// happens until another timer fires.
export let series = null;

let jumped = 0;
let time = 0;
let readAt = now();
let isStopped = false;
let soonest = Infinity;
let alarm = 0;
let lastId = 0;

export function timerTime() {
  const real = now();
  if (!isStopped) time = Math.max(time, Math.min(time + real - readAt, soonest));
  readAt = real;
  return time;
}

// While it is stopped, only `jump` moves the timers' time, and only `runTimer` fires them.
export function stopTime(stops) {
  timerTime();
  isStopped = stops;
  soonest = firstTimer()?.due ?? Infinity;
  setAlarm();
}

export function jump(ms) {
  time += ms;
  jumped += ms;
}

export const endSeries = () => (series = null);

function firstTimer() {
  let first = null;
  for (const timer of timers.values()) if (!first || timer.due < first.due) first = timer;
  return first;
}

function setAlarm() {
  nativeClear(alarm);
  if (isStopped || phase.halted || soonest === Infinity) return;
  const ms = soonest - timerTime();
  if (ms > 0) alarm = nativeTimeout(ring, Math.ceil(ms));
  else turn().then(ring);
}

function ring() {
  if (isStopped || phase.halted) return;
  const first = firstTimer();
  const isDue = first && first.due <= timerTime();
  // What it shows would pass for the effect of our scroll or press. Its turn comes when the clock is run ahead.
  if (isDue && phase.exploring && isSlowAndOwn(first)) first.due += SLOW_MS;
  else if (isDue) runTimer(first);
  stopTime(false);
}

const report = reportError.bind(self);

export function runTimer(timer) {
  if (timer.repeats) timer.due = time + timer.delay;
  else timers.delete(timer.id);
  if (phase.exploring && !timer.provoked) {
    phase.background = true;
    turn().then(() => (phase.background = false));
  }
  runningTimer = timer;
  series = timer.series;
  series.last = timer;
  series.ranAt = time;
  series.quietRuns++;
  try {
    if (typeof timer.job === "function") Reflect.apply(timer.job, globalThis, timer.args);
    else (0, eval)(String(timer.job));
  } catch (error) {
    report(error);
  }
  runningTimer = null;
}

function addTimer(job, ms, args, more) {
  const delay = Math.max(ms | 0, more?.repeats ? 4 : 1);
  const timer = { id: ++lastId, job, args, delay, due: timerTime() + delay, provoked: provoked(), ...more };
  timer.ofPress = phase.pressing && timer.provoked;
  // A loop is a series of its own, so that its quiet runs are not counted against the timers beside it.
  const goesOn = series && !timer.repeats && series.last.isFrame === timer.isFrame;
  timer.series = goesOn ? series : { last: timer, ranAt: time, quietRuns: 0, asked: null };
  timers.set(timer.id, timer);
  if (timer.due < soonest) {
    soonest = timer.due;
    setAlarm();
  }
  return timer.id;
}

const pageNow = () => now() + jumped;

function idlePeriod() {
  const end = now() + IDLE_MS;
  return { didTimeout: false, timeRemaining: () => Math.max(end - now(), 0) };
}

export const later = (job, ms, ...args) => addTimer(job, ms, args);
const cancel = (id) => void timers.delete(+id);
self.setTimeout = later;
self.setInterval = (job, ms, ...args) => addTimer(job, ms, args, { repeats: true });
self.clearTimeout = self.clearInterval = cancel;
if (self.requestAnimationFrame) {
  self.requestAnimationFrame = (job) => addTimer(() => job(pageNow()), FRAME_MS, [], { isFrame: true });
  self.webkitRequestAnimationFrame = self.requestAnimationFrame;
  self.cancelAnimationFrame = self.webkitCancelAnimationFrame = cancel;
}
if (self.requestIdleCallback) {
  self.requestIdleCallback = (job) => addTimer(() => job(idlePeriod()), FRAME_MS, [], { isFrame: true });
  self.cancelIdleCallback = cancel;
}
AbortSignal.timeout = (ms) => {
  const controller = new AbortController();
  later(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), ms);
  return controller.signal;
};
if (self.Scheduler) {
  const { postTask } = Scheduler.prototype;
  Scheduler.prototype.postTask = function (job, options) {
    if (!options?.delay) return postTask.call(this, job, options);
    return new Promise((done) => later(done, options.delay)).then(() => this.postTask(job, { ...options, delay: 0 }));
  };
}

// Every clock that a page can compare with another must have made the same jumps.
const ahead = (ms) => (ms === null ? ms : ms + jumped);
after(Performance.prototype, "now", ahead);
afterAccess(Event.prototype, "timeStamp", ahead);
afterAccess(self.AnimationTimeline?.prototype, "currentTime", (ms) => (typeof ms === "number" ? ahead(ms) : ms));
const realDate = Date.now;
const dateNow = () => Math.floor(realDate() + jumped);
Date.now = dateNow;
self.Date = Date.prototype.constructor = new Proxy(Date, {
  apply: (NativeDate) => new NativeDate(dateNow()).toString(),
  construct: (NativeDate, args, kind) => Reflect.construct(NativeDate, args.length ? args : [dateNow()], kind),
});
