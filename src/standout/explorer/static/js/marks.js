// How a subgroup looks wherever it is listed: its conditions, its bar and its status.

import { capital, h, percentOf } from "./dom.js";

const STATUSES = {
  significant: ["✓ Significant", "This subgroup passed a test that allows for the whole search."],
  found: ["Found, untested", "This run tested nothing."],
  chance: ["Not significant", "With the whole search allowed for, this may well be chance."],
  edited: [
    "✎ Edited, untested",
    "An edit is chosen by looking at these rows, so it gets no p-value, and its figures may flatter it. Check it on new data.",
  ],
  everything: ["Starting point", "Click a value in the zoom table, or type a condition."],
};

export const statusBadge = (status) =>
  h("span.badge", { class: status, title: STATUSES[status][1] }, STATUSES[status][0]);
export const statusRemark = (status) => STATUSES[status][1];

/** Symbols, such as p and z, keep their case. */
export const figureName = (name) => (name.length > 1 ? capital(name) : name);

export function description(parts, joint = "and") {
  if (!parts.length) return h("span.description", {}, "all rows");
  return h(
    "span.description",
    {},
    parts.map((part, at) => [at > 0 && h("span.joint", {}, ` ${joint} `), h("span.chip", {}, part)]),
  );
}

/** Where each of some numbers lies along a track that holds them all, and zero if they are shares. */
export function scaleOf(numbers, fromZero) {
  const known = numbers.filter((number) => number !== null);
  const [least, most] = [Math.min(...known), Math.max(...known)];
  const spare = (most - least) * 0.05 || Math.abs(most) || 1;
  const [low, high] = [fromZero ? 0 : least - spare, most + spare];
  return (number) => percentOf(number - low, high - low);
}

/** A bar from the baseline to the mean. Its side says high or low, so its colour is not needed. */
export function bar({ mean, baseline, low = null, high = null }, place) {
  if (mean === null || baseline === null) return h("span.mark");
  const between = (tag, one, other) =>
    h(tag, {
      style: { left: place(Math.min(one, other)), right: `calc(100% - ${place(Math.max(one, other))})` },
    });
  return h(
    "span.mark",
    { "aria-hidden": true },
    between(mean >= baseline ? "i.high" : "i.low", baseline, mean),
    low !== null && high !== null && between("i.interval", low, high),
    h("i.baseline", { style: { left: place(baseline) } }),
  );
}
