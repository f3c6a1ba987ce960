// Scrolls and clicks as a reader would, one step at a time. Between steps, the caller waits for requests.

const scrollers = new Map(); // element -> how far we have come in it
let current = null;
let growths = 0;
let untrackedBefore = 0;
listen(window, "scroll", () => (background = false), true);

function holdsObserved(element) {
  for (const target of observed) {
    for (let node = target; node; node = node.assignedSlot ?? node.parentNode ?? node.host) if (node === element) return true;
  }
  return false;
}

// The scrollers that have more to show and that the page pays attention to, each with its axis.
function worthScrolling(roots, forFrames) {
  if (!heard.has("scroll") && !observed.size && !pollsEvery && !forFrames) return [];
  const page = document.scrollingElement ?? document.documentElement;
  const found = [];
  const watched = [window, document, document.body].some((target) => scrollListeners.has(target));
  if (page?.scrollHeight > innerHeight + 1 && (watched || observed.size || pollsEvery || forFrames)) found.push([page, "top"]);
  const anywhere = hearsEveryScroll || pollsEvery || forFrames;
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      const own = scrollListeners.has(element);
      if (element === page || !(own || anywhere || observed.size) || !element.clientHeight) continue;
      const tall = element.scrollHeight > element.clientHeight + 1;
      if (!tall && element.scrollWidth <= element.clientWidth + 1) continue;
      const style = getComputedStyle(element);
      if (!/auto|scroll/.test(tall ? style.overflowY : style.overflowX) && !own) continue;
      if (own || (tall && anywhere) || holdsObserved(element)) found.push([element, tall ? "top" : "left"]);
    }
  }
  return found;
}

const sizeOf = (state) => (state.axis === "top" ? state.element.scrollHeight : state.element.scrollWidth);
const placeOf = (state) => (state.axis === "top" ? state.element.scrollTop : state.element.scrollLeft);

// Backwards first, for what starts at its end, such as a chat.
function advance(state) {
  const { element, axis } = state;
  const view = Math.min(...(axis === "top" ? [element.clientHeight, innerHeight] : [element.clientWidth, innerWidth]));
  const grew = sizeOf(state) > state.size + 1;
  const news = arrivals > state.arrivals;
  if (grew && (news || state.atEnd)) growths++;
  if (grew) state.size = sizeOf(state);
  // A page may hold its scroller in place, or put it back.
  state.stalls = news || grew || !state.visited.has(placeOf(state)) ? 0 : state.stalls + 1;
  state.arrivals = arrivals;
  state.visited.add(placeOf(state));
  for (; state.direction <= 1; state.direction += 2, state.stalls = 0, state.visited.clear()) {
    const [from, stride] = [placeOf(state), Math.max(view * 0.9, 20)];
    if (state.stalls > 3) continue;
    element.scrollBy({ [axis]: state.direction * stride, behavior: "instant" });
    const moved = Math.abs(placeOf(state) - from);
    state.atEnd = moved < stride - 1;
    if (moved >= 1) return true;
  }
  return false;
}

function begin() {
  exploring = true;
  background = false;
  untrackedBefore = untracked;
}

// Moves one screen. Gives false when every scroller is at its end.
function scrollOnce(forFrames) {
  if (current && advance(current)) return true;
  for (const [element, axis] of worthScrolling(allRoots(), forFrames)) {
    current = scrollers.get(element);
    if (current && sizeOf(current) <= current.size + 1) continue;
    if (current) current.direction = 1;
    else {
      current = { element, axis, direction: -1, arrivals, stalls: 0, visited: new Set() };
      current.size = sizeOf(current);
      scrollers.set(element, current);
    }
    if (element !== document.scrollingElement || window !== top) element.scrollIntoView({ block: "nearest", behavior: "instant" });
    if (advance(current)) return true;
  }
  return false;
}

// Waits for the timers that we provoked, and for any answer of a worker or socket, but no longer than `ms`.
async function calm(ms) {
  const end = now() + ms;
  const arrived = arrivals;
  await sleep(0);
  while (now() < end) {
    const soon = [...timers.values()].some((timer) => timer.provoked && timer.due <= end + 20);
    if (!soon && !openBodies && (untracked === untrackedBefore || arrivals > arrived)) break;
    await sleep(10);
  }
}

async function scrollStep(forFrames, ms) {
  begin();
  const moved = scrollOnce(forFrames);
  if (moved) {
    await drawn();
    if (pollsEvery) await sleep(pollsEvery + 20);
    await calm(ms);
  }
  return { moved, growths, atEnd: !!current?.atEnd };
}

const matching = (selector) => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
const spent = new WeakSet();
let pressed = null;
let idlePresses = 0;

// Presses an element again while that adds text, and then the next. Gives false when none is left.
async function clickStep(selector) {
  if (pressed?.arrivals === arrivals) spent.add(pressed.element), idlePresses++;
  else idlePresses = 0;
  pressed = null;
  const all = matching(selector);
  const element = all.find((each) => !spent.has(each) && !each.disabled && each.checkVisibility());
  // A button that is drawn anew after each press is never the same element.
  if (!element || idlePresses > all.length + 1) return false;
  begin();
  pressed = { element, arrivals };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    element.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true, view: window }));
  }
  await drawn();
  return true;
}
