// Runs the clock of one document or worker ahead, a step at a time. Python leads all the clocks of a page.

import { phase } from "./phase.js";
import { before, isInert, now } from "./realm.js";
import { endSeries, isSlowAndOwn, jump, runTimer, series, SLOW_MS, stopTime, timers, timerTime } from "./timers.js";
import { forgetWork, idle, messages, renewMessages, workersStarted } from "./work.js";

// A timer may start a request that we cannot see in here. A jump this short only makes that request seem slower.
const STRIDE_MS = 250;
const REAL_MS = 500; // of waiting for work in one step
const QUIET_RUNS = 3; // after which a loop is not expected to start anything
const [QUIET_FRAMES, QUIET_TICKS] = [120, 500]; // after which a quick loop is taken for an animation
const ANIMATION_MS = 500; // between the runs of such a loop while the clock jumps
const [FRUITLESS_AHEAD, FRUITLESS_EARLIER] = [2, 10]; // requests for the same, after which their timer is not run again

let changes = 0;
let changesTold = 0;
let hasNewWords = false;
const polled = new Set(); // the addresses that loops have asked for since the last step

// The document's text has changed.
export function noteChange(bringsWords) {
  changes++;
  renewMessages();
  hasNewWords ||= bringsWords;
  if (series) series.quietRuns = 0;
  if (series && (bringsWords || !phase.ahead)) series.asked = null;
}

const nameOf = (timer) => `${phase.ahead} ${timer.delay} ${timer.job}`;

function noteRequest(url) {
  changes++;
  if (!series) return;
  series.quietRuns = 0;
  if (phase.ahead && series.last.repeats) polled.add(URL.parse(url, globalThis.document?.baseURI ?? location.href)?.href);
  // Numbers are the clocks and counters with which a poll gets past caches.
  const [name, address] = [nameOf(series.last), String(url).replace(/[\d.]+/g, "")];
  const counts = (series.asked ??= new Map()).get(name) ?? new Map();
  series.asked.set(name, counts.set(address, (counts.get(address) ?? new Set()).add(series.ranAt)));
}
before(self, "fetch", (_name, _self, [request]) => noteRequest(request?.url ?? request));
before(self.XMLHttpRequest?.prototype, "open", (_name, _self, [, url]) => noteRequest(url));

function isFruitless(timer) {
  const counts = timer.series.asked?.get(nameOf(timer));
  return !!counts && [...counts.values()].some((runs) => runs.size >= (phase.ahead ? FRUITLESS_AHEAD : FRUITLESS_EARLIER));
}
const isAnimation = (timer) => timer.delay < 50 && timer.series.quietRuns > (timer.isFrame ? QUIET_FRAMES : QUIET_TICKS);
const isQuiet = (timer) => timer.series.quietRuns >= QUIET_RUNS && timer.delay === timer.series.last.delay;

// For each purpose of a step: the timers that are worth a jump, and those that a jump leaves as far off as they were.
const PURPOSES = {
  wait: { awaits: () => true, putsOff: () => false },
  ahead: { awaits: (timer) => !isFruitless(timer), putsOff: isFruitless },
  calm: {
    awaits: (timer) => timer.provoked && !isAnimation(timer) && !isFruitless(timer) && !(timer.repeats && isQuiet(timer)),
    putsOff: (timer) => isSlowAndOwn(timer) || isFruitless(timer),
  },
};

const stopOf = (timer) => (isAnimation(timer) ? Math.max(timer.due, timer.series.ranAt + ANIMATION_MS) : timer.due);

function firstOf(isWanted) {
  let first = null;
  for (const timer of timers.values()) if ((!first || stopOf(timer) < stopOf(first)) && isWanted(timer)) first = timer;
  return first;
}

// Null for never, which JSON can say.
const msTo = (timer) => timer && Math.max(stopOf(timer) - timerTime(), 0);

function jumpTo(time, { putsOff }) {
  const ms = time - timerTime();
  if (ms <= 0) return;
  for (const timer of timers.values()) if (putsOff(timer)) timer.due += ms;
  jump(ms);
}

// Fires the timers of the next `ms`, each when all work is idle. False if work has kept it from that.
async function runTimers(ms, purpose, isPatient) {
  const rules = PURPOSES[purpose];
  const realEnd = now() + (isPatient ? REAL_MS : 0);
  let end = timerTime() + ms;
  for (let [seen, fired] = [changes + messages, null]; ; ) {
    if (!(await idle(realEnd)) && isPatient) return false;
    if (changes + messages > seen || (fired && !isQuiet(fired))) end = Math.min(end, timerTime() + STRIDE_MS);
    const awaited = firstOf(rules.awaits);
    if (phase.halted || !awaited || stopOf(awaited) > end) break;
    fired = firstOf((timer) => !rules.putsOff(timer));
    jumpTo(stopOf(fired), rules);
    if (!isQuiet(fired)) changes++;
    runTimer(fired);
  }
  if (purpose !== "calm") jumpTo(end, rules);
  return true;
}

// A page may await two steps at once, as when it is scrolled from within.
let steps = 0;

// `afterwards` is given the ms that have passed, and resolves to true if it may have set something off.
export async function step(ms, purpose, isPatient, afterwards = async (_ms) => false) {
  if (isInert()) return null;
  if (!isPatient) forgetWork();
  steps++;
  stopTime(true);
  const start = timerTime();
  let isIdle = await runTimers(ms, purpose, isPatient);
  if (await afterwards(timerTime() - start)) isIdle = await runTimers(0, purpose, isPatient);
  const { awaits } = PURPOSES[purpose];
  const told = {
    moved: timerTime() - start,
    next: msTo(firstOf(awaits)),
    nextEvent: msTo(firstOf((timer) => awaits(timer) && !isQuiet(timer))),
    busy: !isIdle,
    stirred: changes + messages > changesTold,
    words: hasNewWords,
    workers: workersStarted,
    polled: [...polled],
  };
  polled.clear();
  [changesTold, hasNewWords] = [changes + messages, false];
  stopTime(--steps > 0);
  return told;
}

// We are about to scroll or to press, and what follows is our doing.
export function provoke() {
  phase.exploring = true;
  phase.background = false;
  endSeries();
}

// What has gone on for all of the wait after a press is not waited for again.
export function letGo() {
  for (const timer of timers.values()) timer.provoked &&= timer.delay > SLOW_MS;
}
