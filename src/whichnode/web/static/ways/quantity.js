// Each node has a number, which is typed.

import { html } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { isGuess, suggestionButton } from "./suggestion.js";

const LARGEST = 1e30;
const PLAIN = /^(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i;
const GROUPED = /^[1-9]\d{0,2}([ ,.'])\d{3}(\1\d{3})*((?!\1)[.,]\d*)?$/;
const AMBIGUOUS = /^[1-9]\d{0,2},\d{3}$/; // a decimal comma, or thousands?

/** A number as people type it, with a point or a decimal comma and thousands set apart; NaN if it is unclear. */
function parse(typed) {
  const [, sign, digits] = typed.normalize("NFKC").trim().replace("−", "-").match(/^([-+]?)(.*)$/s);
  if (AMBIGUOUS.test(digits)) return NaN;
  const [grouped, separator] = digits.match(GROUPED) ?? [];
  const plain = PLAIN.test(digits) ? digits : grouped?.replaceAll(separator, "");
  return plain ? Number(sign + plain.replace(",", ".")) : NaN;
}

/** As many digits as the spread leaves any meaning to. */
function rounded(value, spread) {
  const digits = Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(spread)) + 2;
  return Number(value.toPrecision(Math.min(Math.max(digits || 0, 3), 15)));
}

const options = (typed) => (Math.abs(parse(typed)) <= LARGEST ? [{ label: parse(typed) }] : []);

function unclear(typed) {
  if (Number.isNaN(parse(typed))) return `“${typed}” is not clear as a number. Write it like 1234.5`;
  return `“${typed}” is too large. The limit is ±${LARGEST}`;
}

function controls(desk) {
  const flipSign = () => desk.retype((typed) => (typed.startsWith("-") ? typed.slice(1) : `-${typed}`));
  return {
    extras: [
      html("button", { class: "sign", "aria-label": "Change the sign", onclick: flipSign }, "±"), // number pads lack it
      html("button", { class: "primary", form: "entry", type: desk.typed ? "submit" : "button" }, "Save"),
      suggestionButton(desk, (label) => html("bdi", {}, `Accept ${number(label)}`)),
    ],
  };
}

/** Size and colour follow a node's rank, so that a few huge values leave the others apart. */
function map(points) {
  const values = points.map(({ label }) => label).filter((label) => label !== null).sort((a, b) => a - b);
  const dot = ({ label }) => {
    const rank = values.indexOf(label) / values.length;
    return { size: 2.2 + 4 * rank, fill: `color-mix(in oklab, var(--class-1) ${100 * rank}%, var(--class-0))` };
  };
  if (!values.length) return { dot };
  const [least, most] = [values[0], values.at(-1)].map((value) => rounded(value, values.at(-1) - values[0]));
  return { dot, legend: `Small and blue is ${number(least)}; large and orange is ${number(most)}. ` };
}

export const quantity = {
  text: (label) => number(label),
  swatch: () => null,
  countable: false,
  map,
  measure: { field: "error", title: "Mean error on the rest", show: (error) => number(error, 3) },

  box: () => ({ placeholder: "Type a number", inputMode: "decimal", stays: true }),

  /** Enter saves just the number that is shown. */
  suggestion({ prediction }) {
    if (!isGuess(prediction)) return null;
    return { label: rounded(prediction.label, prediction.spread), sure: `± ${number(prediction.spread, 2)}` };
  },

  keyed: () => undefined,
  needs: () => false,
  options,
  unclear,
  controls,
};
