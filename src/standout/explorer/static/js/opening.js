// Open a file by choosing it, or by dropping it anywhere on the page.

import { Refusal, send } from "./api.js";
import { count, fill, h } from "./dom.js";
import { act, announce } from "./state.js";

export function offerOpening(limit) {
  const [chooser, status] = ["chooser", "file"].map((id) => document.getElementById(id));
  document.getElementById("limit").textContent = `Up to ${count(limit.bytes / 1e6)} MB.`;

  async function open(file) {
    if (!file) return;
    if (file.size > limit.bytes) throw new Refusal(limit.refusal);
    const before = [...status.childNodes];
    fill(status, h("span.working", { role: "status" }, `Reading ${file.name}…`));
    try {
      await send(`upload?name=${encodeURIComponent(file.name)}`, file);
    } finally {
      fill(status, before);
      chooser.value = "";
    }
    announce("opened");
    await act("overview");
    location.hash = "data";
    scrollTo(0, 0);
  }

  for (const id of ["open", "choose"])
    document.getElementById(id).addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => open(chooser.files[0]));
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", name === "dragover");
      if (name === "drop") open(event.dataTransfer.files[0]);
    });
  }
}
