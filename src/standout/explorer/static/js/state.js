// The page's copy of the workspace. The server owns it: the page sends commands, and draws what comes back.

import { ask, pause, send } from "./api.js";

const [BUSY_MS, IDLE_MS] = [150, 1000];
const listeners = new EventTarget();
let workspace = null;
let [lastCommand, unanswered] = [Promise.resolve(), 0];
let wake = () => {};

export const state = { version: 0, dataset: null, form: null, runs: [], pins: [] };
export const constants = { kinds: [], dialects: [], examples: {} };

/** "state" follows every answer, "dataset" a new reading of a file, and "done" a command that worked. */
export const on = (name, listener) => listeners.addEventListener(name, listener);
const announce = (name) => listeners.dispatchEvent(new Event(name));

/** Calls `draw` only when what it shows has changed: drawing at every answer would swallow clicks. */
export function whenChanged(draw) {
  let drawn;
  return (...shown) => {
    const signature = JSON.stringify(shown);
    if (signature === drawn) return;
    drawn = signature;
    draw(...shown);
  };
}

/** Whether the state holds all that the user has done on this page. */
export const isSettled = () => unanswered === 0;
export const settled = () => lastCommand;

function adopt(answer) {
  // Another explorer now listens at this address.
  if (workspace && answer.workspace !== workspace) return location.reload();
  workspace = answer.workspace;
  if (answer.state && answer.state.version >= state.version) {
    const isNew = answer.state.dataset && answer.state.dataset.revision !== state.dataset?.revision;
    Object.assign(state, answer.state);
    if (isNew) announce("dataset");
  }
  announce("state");
  if (isBusy()) wake();
}

const isBusy = () => state.opening || state.readings || state.runs.some((run) => run.state === "running");

function address(path, more) {
  const known = { workspace, version: state.version, revision: state.dataset?.revision };
  return `${path}?${new URLSearchParams({ ...known, ...more })}`;
}

/** Commands reach the server in the order they were given, and each is done once however often it is sent. */
export async function command(name, parameters) {
  unanswered++;
  const sent = lastCommand.then(() => ask(address(name, { id: crypto.randomUUID() }), parameters));
  const done = sent
    .finally(() => unanswered--)
    .then((answer) => {
      adopt(answer);
      announce("done");
      return answer;
    });
  lastCommand = done.catch(() => announce("state"));
  return done;
}

/** A file does not wait its turn, so that a later one can overtake it. */
export async function upload(file, signal) {
  const answer = await send(address("upload", { name: file.name }), file, signal);
  adopt(answer);
  announce("done");
  return answer;
}

/** Follow searches, slow reads and other tabs for as long as the page is open. */
export async function follow() {
  addEventListener("visibilitychange", () => wake());
  for (;;) {
    // A refusal shows at the top of the page, and does not end the following.
    await ask(address("sync")).then(adopt, (refusal) => void Promise.reject(refusal));
    await pause(BUSY_MS);
    if (!isBusy()) await Promise.race([pause(IDLE_MS), new Promise((resume) => (wake = resume))]);
  }
}

export function showRun(number) {
  location.hash = `run-${number}`;
  document.querySelector("main").scrollIntoView();
}

export const startRun = async (name, parameters) => showRun((await command(name, parameters)).run);
