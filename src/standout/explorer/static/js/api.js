// Requests to the server.

const RETRY_MS = 500;
const NO_ANSWER = "The explorer does not answer. Check that it is still running in its terminal.";

/** The server's reason for not doing something, in words for the user. */
export class Refusal extends Error {}
class NoAnswer extends Refusal {}

// The token comes after the #, which no request carries, and leaves the address bar at once.
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return false;
  localStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname);
  return true;
}

export async function send(path, body, signal) {
  const headers = { authorization: `Bearer ${localStorage.getItem("token")}` };
  let answer;
  try {
    answer = await (await fetch(`api/${path}`, { method: "POST", headers, body, signal })).json();
  } catch {
    throw new NoAnswer(NO_ANSWER);
  }
  document.getElementById("offline").hidden = true;
  if (answer.error) throw new Refusal(answer.error);
  return answer;
}

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** Ask until the server answers. Meanwhile the page says that it does not. */
export async function ask(path, parameters = {}) {
  for (;;) {
    try {
      return await send(path, JSON.stringify(parameters));
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      document.getElementById("offline").hidden = false;
      await pause(RETRY_MS);
    }
  }
}

/** Wait for some work, and hand a refusal's message to `refuse`. */
export async function unlessRefused(work, refuse) {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refuse(error.message);
  }
}

/**
 * A way to ask a query again and again, as a slider or a keyboard does. One request is out at a time, and the
 * newest waits its turn. `show(answer, isLast)` gets each answer, and `refuse` only the last one's message.
 */
export function asker(query, element, show, refuse) {
  let waiting = null;
  let busy = false;
  return async (parameters) => {
    waiting = parameters;
    if (busy) return;
    busy = true;
    element.setAttribute("aria-busy", true);
    try {
      while (waiting) {
        const sent = waiting;
        waiting = null;
        const shown = ask(query, sent).then((answer) => show(answer, !waiting));
        await unlessRefused(shown, (message) => waiting || refuse(message));
      }
    } finally {
      busy = false;
      element.removeAttribute("aria-busy");
    }
  };
}

export async function download(query, parameters) {
  const { name, text } = await ask(query, parameters);
  const link = Object.assign(document.createElement("a"), {
    download: name,
    href: URL.createObjectURL(new Blob([text])),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
