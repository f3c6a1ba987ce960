// How far the reading of this document has come, and whose doing it is what runs now.

export const phase = {
  exploring: false, // we have begun to scroll and click
  clicking: false, // for --click, which comes first and is not guarded
  pressing: false,
  muted: false, // also in a frame that a press has brought, before we have looked at it
  halted: false,
  background: false, // what runs now would run without our scrolling and clicking
  loadedAt: null,
  looked: false, // its text has been taken, and only what it gains is still wanted
  ahead: false, // its clock is being run past the wait
};

export const provoked = () => phase.exploring && !phase.background && !phase.ahead;
