// Keeps a list of the page's timers, so that we can tell what it still means to do.

import { phase, provoked } from "./phase.js";

export const now = performance.now.bind(performance);
export const nativeTimeout = setTimeout.bind(window);
const nativeClear = clearTimeout.bind(window);
export const nativeFrame = requestAnimationFrame.bind(window);
// In a sandbox that allows no scripts no timer ever fires, and there is nothing to wait for.
const inert = matchMedia.bind(window, "(scripting: none)");
export const sleep = (ms) => new Promise((done) => (inert().matches ? done() : nativeTimeout(done, ms)));

export const timers = new Map();
export let runningTimer = null;

function tracked(schedule, repeats) {
  return function (job, ms, ...args) {
    const delay = Math.max(+ms || 0, 0);
    const timer = { delay, repeats, due: now() + delay, provoked: provoked(), ofPress: phase.pressing && provoked(), job };
    const run = () => {
      if (phase.halted) return nativeClear(id);
      if (phase.exploring && (phase.background = !timer.provoked)) nativeTimeout(() => (phase.background = false));
      if (repeats) Object.assign(timer, { due: now() + delay, provoked: false });
      else timers.delete(id);
      runningTimer = timer;
      timer.stirs = phase.stirs;
      try {
        typeof job === "function" ? job.apply(window, args) : (0, eval)(String(job));
      } finally {
        runningTimer = null;
      }
    };
    const id = schedule(run, ms);
    timers.set(id, timer);
    return id;
  };
}

export const later = (window.setTimeout = tracked(nativeTimeout, false));
window.setInterval = tracked(setInterval.bind(window), true);
// Frames and idle periods follow the real clock, and so would stand still under virtual time.
window.requestAnimationFrame = window.webkitRequestAnimationFrame = (job) => later(() => job(now()), 16);
window.requestIdleCallback = (job) => later(() => job({ didTimeout: false, timeRemaining: () => 49 }), 1);
window.clearTimeout =
  window.clearInterval =
  window.cancelAnimationFrame =
  window.cancelIdleCallback =
    (id) => {
      timers.delete(+id);
      nativeClear(id);
    };

export function msToNextTimer() {
  let due = 1e9;
  for (const timer of timers.values()) due = Math.min(due, timer.due - now());
  return due;
}

// Resolves once the browser has drawn, and delivered what it observed. A frame that is out of sight never draws.
export function drawn() {
  return Promise.race([new Promise(nativeFrame), sleep(window === top ? 2000 : 200)]).then(() => sleep(0));
}

// A chain of short timers: on a busy machine it falls behind just as the page's own do.
export async function liveThrough(ms) {
  for (let left = ms; left > 0; left -= 50) await sleep(Math.min(left, 50));
  await sleep(0);
}
