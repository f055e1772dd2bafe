// Each node has one class. A digit gives it, or a few of its letters and Enter.

import { classes } from "../server/session.js";
import { byId, classNames, html } from "../shared/dom.js";
import { abbreviated, commonStart, percent } from "../shared/format.js";
import { swatch } from "../shared/marks.js";
import { suggestionButton } from "./suggestion.js";

const KEYS = "1234567890";
const [FEW, FEW_LETTERS] = [12, 240]; // with more, the buttons are small and the suggestion has its own

const alphabet = new Intl.Collator(undefined, { numeric: true });

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const same = (a, b) => a.normalize().replace(/\s+/g, " ").toLowerCase() === b.normalize().replace(/\s+/g, " ").toLowerCase();

const answerOf = ({ id, name, key }) => ({ label: name, class_id: id, key });

const needs = (key) => classes().some(({ name, key: own }) => own === null && folded(name).startsWith(folded(key)));

const names = () => classes().map(({ name }) => name);

const text = (label, limit = Infinity) => abbreviated(label, names().filter((name) => name !== label), limit);

/** Those with a key in the keyboard's order, and then the others by name. */
function ordered() {
  const place = ({ key }) => (key === null ? KEYS.length : KEYS.indexOf(key));
  return classes().toSorted((a, b) => place(a) - place(b) || alphabet.compare(a.name, b.name)).map(answerOf);
}

/** Lower is closer: the name itself, in another case, by its start, by the start of a word, within one, in pieces. */
function distance(name, sought) {
  const at = folded(name).indexOf(folded(sought));
  const startsWord = at > 0 && /[^\p{L}\p{N}]/u.test(folded(name)[at - 1]);
  return [name === sought, same(name, sought), at === 0, startsWord, at > 0, true].indexOf(true);
}

/** The classes that hold every typed word, and then the text itself as a new class. */
function options(typed) {
  const sought = typed.replace(/^\s*\//, "").trim();
  if (!sought) return ordered();
  const words = folded(sought).split(/\s+/);
  const found = ordered().filter(({ label }) => words.every((word) => folded(label).includes(word)));
  found.sort((a, b) => distance(a.label, sought) - distance(b.label, sought));
  return found.some(({ label }) => same(label, sought)) ? found : [...found, { label: sought }];
}

function choice(answer, common, { selected, suggestion, typed, give }) {
  const { label, class_id, key } = answer;
  const fresh = class_id === undefined;
  const chosen = selected?.label === label;
  const suggested = !fresh && class_id === suggestion?.class_id;
  const enter = chosen || (suggested && !selected);
  const attributes = {
    class: classNames("choice", fresh && "fresh", chosen && "selected", suggested && "suggested"),
    "data-label": label,
    "data-class": class_id,
    onclick: (event) => give(answer, event),
  };
  return html("button", attributes,
    key && !typed && !needs(key) && html("kbd", {}, key),
    fresh
      ? html("bdi", {}, `Add the class “${label}”`)
      : [swatch(label), html("bdi", {}, html("span", { class: "common" }, common), label.slice(common.length))],
    html("small", { "aria-hidden": true }, enter && "↵"));
}

function controls(desk) {
  const many = classes().length > FEW || names().join("").length > FEW_LETTERS;
  const common = commonStart(names());
  const unfold = () => byId("desk").classList.toggle("unfolded");
  return {
    choices: options(desk.typed).map((answer) => choice(answer, common, desk)),
    extras: many && [
      suggestionButton(desk, (label) => [swatch(label), html("bdi", {}, text(label, 24))]),
      html("button", { class: "unfold", onclick: unfold }, `All ${classes().length}`),
    ],
    layout: { dense: many, letters: Math.max(0, ...names().map((name) => name.length)) },
  };
}

export const oneClass = {
  text,
  swatch,
  countable: true,
  map: () => ({ dot: ({ answered }) => ({ size: answered ? 5.5 : 3.8 }) }),
  measure: { field: "accuracy", title: "Accuracy on the rest", show: percent },

  box: () => ({ placeholder: classes().length ? "Find or add a class" : "Type the first class", inputMode: "text" }),

  suggestion({ prediction }) {
    const suggested = prediction?.source === "model" && classes().find(({ id }) => id === prediction.class_id);
    return suggested ? { ...answerOf(suggested), sure: `${percent(prediction.confidence)} sure` } : null;
  },

  keyed: (key) => ordered().find((answer) => answer.key === key),
  needs,
  options,
  unclear: () => "Type the name of a class.",
  controls,
};
