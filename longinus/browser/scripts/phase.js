// How far the reading of this document has come, and whose doing it is what runs now.

export const phase = {
  exploring: false, // we have begun to scroll and click
  clicking: false, // for --click, which comes first and is not guarded
  pressing: false,
  muted: false, // also in a frame that a press has brought, before we have looked at it
  halted: false,
  background: false, // what runs now would run without our scrolling and clicking
  loadedAt: null,
  routesItself: false, // it listens to the browser's navigations, and may take them over
  isOfEarlierPage: false, // a frame that a router has left in place
  looked: false, // its text has been taken, and only what it gains is still wanted
  ahead: false, // its clock is being run past the wait
};

// Each module says how it forgets a page, for a document whose router goes on to another.
export const onNewPage = [];

export function beginPage() {
  Object.assign(phase, { exploring: false, pressing: false, halted: false, background: false, looked: false });
  phase.isOfEarlierPage = window !== top;
  for (const forget of onNewPage) forget();
}

export const provoked = () => phase.exploring && !phase.background && !phase.ahead;
