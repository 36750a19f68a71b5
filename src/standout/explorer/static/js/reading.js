// The options of read_table, for a file whose guesses are wrong.

import { Refusal } from "./api.js";
import { button, field, problem } from "./controls.js";
import { fill, form, h } from "./dom.js";
import { act, state } from "./state.js";

const OPTIONS = {
  separator: ["Separator", "such as ; or tab"],
  decimal: ["Decimal mark", "a point or a comma"],
  date_format: ["Date format", "such as %d/%m/%Y"],
  encoding: ["Encoding", "such as cp1250"],
  sheet: ["Sheet of a workbook", "its name"],
};

export function readingForm() {
  const element = h("div");

  function load() {
    const { reading } = state.dataset;
    const message = h("div.wide");
    const missing = h("textarea", {
      rows: 3,
      placeholder: "such as -999",
      value: reading.missing?.join("\n") ?? "",
    });
    const inputs = Object.entries(OPTIONS).map(([name, [, placeholder]]) =>
      h("input", { type: "text", name, placeholder, value: reading[name] ?? "" }),
    );

    async function readAgain(types) {
      const given = Object.fromEntries(
        inputs.filter((input) => input.value).map((input) => [input.name, input.value]),
      );
      if (missing.value.trim()) given.missing = missing.value.trim().split("\n");
      try {
        await act("read_again", { reading: { ...given, types } });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        fill(message, problem(error.message));
      }
    }

    fill(
      element,
      form(
        "form.reading",
        () => readAgain(reading.types),
        h("p.hint.wide", {}, "Fill in only what was guessed wrongly."),
        inputs.map((input) => field(OPTIONS[input.name][0], input)),
        field("Also means missing, one a line", missing),
        message,
        h(
          "div.wide.buttons",
          {},
          h("button.primary", { "data-key": "read" }, "Read again"),
          reading.types && button("Read again with guessed types", () => readAgain(undefined)),
        ),
      ),
    );
  }

  return { element, load };
}
