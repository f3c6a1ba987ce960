// Frames take up to a third of a simple page's time. So a tab whose last page had no use for them loads the next one
// hidden, and is shown at the first sign that this one has. The page never knows that it was hidden.

import { select } from "./natives.js";
import { after, afterAccess, getter, listen } from "./realm.js";
import { tell } from "./tell.js";

// Styles have many ways to depend on frames. The rest is what a hidden page does not load, run or call.
const AWAITS_FRAMES =
  "style, link[rel~=stylesheet], [style], svg, object, embed, video, audio, marquee, [autofocus], [onscroll], [onfocus]";

export const isHidden = getter(Document.prototype, "hidden").bind(null, document);
let needsFrames = false;

export function askForFrames() {
  if (!needsFrames) tell({ needsFrames: true });
  needsFrames = true;
}

// True only while we have not asked for them.
export const markupAwaitsFrames = (roots) =>
  !needsFrames && roots.some((root) => root.adoptedStyleSheets.length || select(root, AWAITS_FRAMES).length);

// The window's own `focus` would have a page fetch its data anew.
function hideTheChange(event) {
  const isOfTheWindow = event.target === window || event.target === document;
  if (event.isTrusted && isOfTheWindow) event.stopImmediatePropagation();
}

// A hidden page's view transition makes its update, but is never ready.
function asIfShown(transition) {
  if (!isHidden()) return transition;
  transition.ready.catch(() => {});
  return Object.defineProperty(transition, "ready", { value: transition.updateCallbackDone });
}

if (isHidden()) {
  after(Document.prototype, "startViewTransition", asIfShown);
  for (const name of ["hidden", "webkitHidden"]) afterAccess(Document.prototype, name, () => false);
  for (const name of ["visibilityState", "webkitVisibilityState"]) afterAccess(Document.prototype, name, () => "visible");
  Document.prototype.hasFocus = () => true;
  for (const type of ["visibilitychange", "webkitvisibilitychange", "focus"]) listen(window, type, hideTheChange, true);
}
if (window !== top) askForFrames();
