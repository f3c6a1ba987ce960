// How far the reading of this document has come, and whose doing it is what runs now.

export const phase = {
  exploring: false, // we have begun to scroll and click
  clicking: false, // for --click, which comes first and is not guarded
  pressing: false,
  muted: false, // also in a frame that a press has brought, before we have looked at it
  halted: false,
  background: false, // what runs now would run without our scrolling and clicking
  loadedAt: null,
  stirs: 0, // counts what may bring text: a request, or text itself
};

export const provoked = () => phase.exploring && !phase.background;
