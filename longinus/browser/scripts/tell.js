// Sends news to Python, from a page or a worker.

import { BINDING } from "./settings.js";

const binding = globalThis[BINDING];
delete globalThis[BINDING];
const { stringify } = JSON;
// Old libraries give every array a `toJSON`.
const bare = (_, value) => {
  for (const item of typeof value === "object" ? Object.values(value ?? {}) : []) {
    if (item && typeof item === "object") Object.setPrototypeOf(item, null);
  }
  return value;
};
export const tell = (news) => binding(stringify(Object.setPrototypeOf(news, null), bare));
