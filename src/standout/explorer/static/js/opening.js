// Open a file, an example or a saved workspace, and say what stands in the way.

import { Refusal } from "./api.js";
import { button, problem } from "./controls.js";
import { count, fill, h } from "./dom.js";
import { readingForm } from "./reading.js";
import { command, constants, on, startRun, state, upload, whenChanged } from "./state.js";

const part = (id) => document.getElementById(id);

export function offerOpening(limit) {
  const chooser = part("chooser");
  let sending = null;
  part("limit").textContent = `Up to ${count(limit.bytes / 1e6)} MB.`;

  async function open(file) {
    if (file.size > limit.bytes) throw new Refusal(limit.refusal);
    sending?.abort();
    const { signal } = (sending = new AbortController());
    try {
      arrive(await upload(file, signal));
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  /** Such as a workspace together with its data. */
  async function openAll(files) {
    for (const file of files) await open(file);
  }

  for (const id of ["open", "choose"]) part(id).addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    openAll([...chooser.files]);
    chooser.value = "";
  });
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", name === "dragover");
      if (name === "drop") openAll([...event.dataTransfer.files]);
    });
  }
  fill(
    part("examples"),
    Object.entries(constants.examples).map(([name, question]) =>
      button([h("strong", {}, question), h("span.hint", {}, name)], () => startRun("open_example", { name })),
    ),
  );
  on("state", () => {
    drawUnread(state.unread);
    drawAwaited(state.awaited, state.dataset?.name);
  });
}

function arrive({ opened }) {
  if (!opened) return;
  location.hash = "data";
  scrollTo(0, 0);
}

const drawUnread = whenChanged((unread) => {
  part("unread").hidden = !unread;
  if (!unread) return fill(part("unread"));
  const retry = async (reading) => arrive(await command("retry_unread", { reading }));
  const mustChoose = unread.reading.some((field) => field.name === "table");
  fill(
    part("unread"),
    h(
      "header",
      {},
      h("h2", {}, `${unread.name} was not opened`),
      button("Dismiss", () => command("dismiss_unread")),
    ),
    problem(unread.problem),
    h(
      "details",
      { open: mustChoose },
      h("summary", {}, "Read it another way"),
      readingForm(unread.reading, retry),
    ),
  );
  scrollTo(0, 0);
});

const drawAwaited = whenChanged((names, open) => {
  part("awaited").hidden = !names;
  if (!names) return;
  const name = names.at(-1);
  fill(
    part("awaited"),
    h(
      "p",
      { role: "status" },
      "A saved workspace holds no rows. Open ",
      h("strong", {}, name),
      " to go on with it.",
    ),
    h(
      "div.buttons",
      {},
      button("Open the file…", () => part("chooser").click()),
      open && button(`Use ${open} instead`, () => command("use_open_file", { name })),
      button("Drop it", () => command("dismiss_awaited")),
    ),
  );
});
