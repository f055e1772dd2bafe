// What the ways with classes share: their keys, finding them by their letters, and their buttons.

import { classes } from "../server/session.js";
import { byId, classNames, html } from "../shared/dom.js";
import { abbreviated, commonStart } from "../shared/format.js";
import { swatch } from "../shared/marks.js";

const KEYS = "1234567890";
const [FEW, FEW_LETTERS] = [12, 240]; // with more, the buttons are small and the suggestion has its own

const alphabet = new Intl.Collator(undefined, { numeric: true });

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const same = (a, b) => a.normalize().replace(/\s+/g, " ").toLowerCase() === b.normalize().replace(/\s+/g, " ").toLowerCase();

export const answerOf = ({ id, name, key }) => ({ label: name, class_id: id, key });

export const needs = (key) => classes().some(({ name, key: own }) => own === null && folded(name).startsWith(folded(key)));

const names = () => classes().map(({ name }) => name);

export const text = (label, limit = Infinity) => abbreviated(label, names().filter((name) => name !== label), limit);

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
export function options(typed) {
  const sought = typed.replace(/^\s*\//, "").trim();
  if (!sought) return ordered();
  const words = folded(sought).split(/\s+/);
  const found = ordered().filter(({ label }) => words.every((word) => folded(label).includes(word)));
  found.sort((a, b) => distance(a.label, sought) - distance(b.label, sought));
  return found.some(({ label }) => same(label, sought)) ? found : [...found, { label: sought }];
}

/** The name of the class that differs from this one at most in case and spacing. */
export const exactly = (sought) => names().find((name) => same(name, sought));

export const keyed = (key) => ordered().find((answer) => answer.key === key);

function choice(answer, common, { selected, typed, choose }, { noun, stateOf }) {
  const { label, class_id, key } = answer;
  const { suggested, ticked, entered } = stateOf(answer);
  const fresh = class_id === undefined && !ticked;
  const chosen = selected?.label === label;
  const start = label.startsWith(common) ? common : "";
  const attributes = {
    class: classNames("choice", fresh && "fresh", chosen && "selected", suggested && "suggested"),
    "aria-pressed": ticked?.toString(),
    "data-label": label,
    "data-class": class_id,
    onclick: (event) => choose(answer, event),
  };
  return html("button", attributes,
    key && !typed && !needs(key) && html("kbd", {}, key),
    fresh
      ? html("bdi", {}, `Add the ${noun} “${label}”`)
      : [swatch(label), html("bdi", {}, html("span", { class: "common" }, start), label.slice(start.length))],
    html("small", { "aria-hidden": true }, chosen || (entered && !selected) ? "↵" : ticked && "✓"));
}

/** `style.stateOf(answer)` says whether it is { suggested, ticked, entered }: the last, if Enter gives it. */
export function buttons(answers, desk, style) {
  const many = classes().length > FEW || names().join("").length > FEW_LETTERS;
  const common = commonStart(names());
  const unfold = () => byId("desk").classList.toggle("unfolded");
  return {
    choices: answers.map((answer) => choice(answer, common, desk, style)),
    unfolding: many && html("button", { class: "unfold", onclick: unfold }, `All ${classes().length}`),
    layout: { dense: many, letters: Math.max(0, ...names().map((name) => name.length)) },
  };
}

export const map = () => ({ dot: ({ answered }) => ({ size: answered ? 5.5 : 3.8 }) });
