// The options of read_table, for a file whose guesses are wrong.

import { Refusal } from "./api.js";
import { button, field, problem } from "./controls.js";
import { fill, h } from "./dom.js";
import { act, state } from "./state.js";

const OPTIONS = {
  separator: ["Separator", "found by itself; or ; or tab"],
  decimal: ["Decimal mark", "found by itself; or . or ,"],
  date_format: ["Date format", "found by itself; or %d/%m/%Y"],
  encoding: ["Encoding", "found by itself; or cp1250"],
  sheet: ["Sheet of a workbook", "its name"],
};

export function readingForm() {
  const element = h("div");

  function load() {
    const { reading } = state.dataset;
    const message = h("div.wide");
    const missing = h("textarea", { rows: 3, placeholder: "-999", value: reading.missing?.join("\n") ?? "" });
    const inputs = Object.entries(OPTIONS).map(([name, [, placeholder]]) =>
      h("input", { type: "text", name, placeholder, value: reading[name] ?? "" }),
    );

    async function readAgain(types) {
      const given = Object.fromEntries(inputs.filter((input) => input.value).map((input) => [input.name, input.value]));
      if (missing.value.trim()) given.missing = missing.value.trim().split("\n");
      try {
        await act("read_again", { reading: { ...given, types } });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        fill(message, problem(error.message));
      }
    }

    fill(element, h("form.reading", { onsubmit: (event) => (event.preventDefault(), readAgain(reading.types)) },
      inputs.map((input) => field(OPTIONS[input.name][0], input)),
      field("Also means missing, one a line", missing),
      message,
      h("div.wide.buttons", {},
        h("button.primary", { "data-key": "read" }, "Read again"),
        reading.types && button("Read again with guessed types", () => readAgain(undefined)),
      ),
    ));
  }

  return { element, load };
}
