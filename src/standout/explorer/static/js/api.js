// Requests to the server.

/** The server's reason for not doing something, in words for the user. */
export class Refusal extends Error {}

// The token comes after the #, which no request carries, and leaves the address bar at once.
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return false;
  localStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname);
  return true;
}

export async function send(path, body) {
  const headers = { authorization: `Bearer ${localStorage.getItem("token")}` };
  let answer;
  try {
    answer = await (await fetch(`api/${path}`, { method: "POST", headers, body })).json();
  } catch {
    throw new Refusal("The explorer does not answer. Check that it is still running in its terminal.");
  }
  if (answer.error) throw new Refusal(answer.error);
  return answer;
}

export const ask = (action, parameters = {}) => send(action, JSON.stringify(parameters));

/**
 * A way to ask again and again, as a slider or a keyboard does. One request is out at a time, and the
 * newest waits its turn. `show(answer, isLast)` gets each answer, and `refuse` only the last one's message.
 */
export function asker(action, element, show, refuse) {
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
        try {
          const answer = await ask(action, sent);
          await show(answer, !waiting);
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
          if (!waiting) refuse(error.message);
        }
      }
    } finally {
      busy = false;
      element.removeAttribute("aria-busy");
    }
  };
}

export async function download(action, parameters) {
  const { name, text } = await ask(action, parameters);
  const link = Object.assign(document.createElement("a"), {
    download: name,
    href: URL.createObjectURL(new Blob([text])),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
