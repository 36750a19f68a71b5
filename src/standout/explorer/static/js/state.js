// What the server last said, and the search that the user is drafting.

import { ask } from "./api.js";

const POLL_MS = 150;
const listeners = new EventTarget();
let poll;

export const state = { dataset: null, runs: [], pins: [], kinds: [], dialects: [], targets: {} };
export const draft = { miner: "subgroups", target: null, options: {} };

export const on = (name, listener) => listeners.addEventListener(name, (event) => listener(event.detail));
export const announce = (name, detail) => listeners.dispatchEvent(new CustomEvent(name, { detail }));

/** Take in an answer, and keep asking while a search runs. */
export function update(answer) {
  Object.assign(state, answer);
  for (const name of ["dataset", "runs"]) if (name in answer) announce(name);
  clearTimeout(poll);
  if (state.runs.some((run) => run.state === "running")) poll = setTimeout(() => act("runs"), POLL_MS);
}

export async function act(action, parameters) {
  update(await ask(action, parameters));
}

export async function startRun(action, parameters) {
  const { run } = await ask(action, parameters);
  await act("runs");
  location.hash = `run-${run}`;
  document.querySelector("main").scrollIntoView();
}

export const isPinned = ({ run, where, value }) =>
  state.pins.some((pin) => pin.run === run && pin.where === where && pin.value === value);
