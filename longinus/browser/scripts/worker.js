// What Python calls in a worker.

import { letGo, provoke, step } from "./clock.js";
import { phase } from "./phase.js";
import "./shared-workers.js";

const api = {
  letGo,
  provoke,
  halt: () => (phase.halted = true),
  step(ms, purpose, isPatient) {
    phase.ahead = purpose === "ahead";
    return step(ms, purpose, isPatient);
  },
};
Object.defineProperty(self, "__longinus", { value: api });
