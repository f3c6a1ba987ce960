// A message on a socket is no request, so the browser cannot pause it. We do, until Python has judged it.
// This also runs in workers, so it imports nothing that needs a window.

import { tell } from "./tell.js";

const MOST_CHARS = 10_000; // of a message that are enough to judge it
const paused = new Map();
let lastNumber = 0;

// The page may use its buffer again.
function copyOf(data) {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
  return data instanceof ArrayBuffer ? data.slice(0) : data;
}

// `isProvoked` tells whether what runs now is our doing. An answer to the server's own message never is.
export function pauseMessages(isGuarded, isProvoked) {
  // Either end may give up on a heartbeat that we have dropped, or that a jump of the clock has made seem late.
  const noteLoss = ({ target }) => isGuarded() && tell({ lostSocket: target.url });
  WebSocket.prototype.close = new Proxy(WebSocket.prototype.close, {
    apply(close, socket, args) {
      if (socket.readyState === WebSocket.OPEN) noteLoss({ target: socket });
      return Reflect.apply(close, socket, args);
    },
  });
  WebSocket.prototype.send = new Proxy(WebSocket.prototype.send, {
    apply(send, socket, [data]) {
      socket.addEventListener("close", noteLoss);
      if (!isGuarded() || socket.readyState !== WebSocket.OPEN) return Reflect.apply(send, socket, [data]);
      const copy = copyOf(data);
      paused.set(++lastNumber, () => Reflect.apply(send, socket, [copy]));
      const text = typeof data === "string" ? data.slice(0, MOST_CHARS) : "";
      tell({ message: lastNumber, url: socket.url, text, provoked: isProvoked() && self.event?.target !== socket });
    },
  });
  Object.defineProperty(self, "__longinusRelease", { value: release });
}

// For one by a way that we cannot judge, and that has been dropped.
export const noteDropped = () => tell({ message: null, url: location.href, text: "", provoked: true });

function release(number, passes) {
  if (passes) paused.get(number)?.();
  paused.delete(number);
}
