// Each node has any number of tags. A digit, or a few letters and Enter, ticks one. Enter saves those ticked.

import { classes, session } from "../server/session.js";
import { html } from "../shared/dom.js";
import { count, percent } from "../shared/format.js";
import { namesIn, swatch } from "../shared/marks.js";
import * as known from "./classes.js";
import { isGuess } from "./suggestion.js";

const SUGGESTED = "+"; // the key that ticks the suggestion

let ticked = []; // as { label, class_id }, the identity lasting through a renaming

const classOf = ({ label, class_id }) => classes().find(({ id, name }) => (class_id === undefined ? name === label : id === class_id));

const nameOf = (tag) => classOf(tag)?.name ?? tag.label;

const isTicked = (tag) => ticked.some((other) => nameOf(other) === nameOf(tag));

const tagsOf = (label) => namesIn(label).map((name) => ({ label: name, class_id: classOf({ label: name })?.id }));

function text(label, limit = Infinity) {
  const names = namesIn(label);
  const shown = names.slice(0, Math.max(Math.floor(limit / 10), 1));
  const words = shown.map((name) => known.text(name, limit)).join(", ");
  return names.length > shown.length ? `${words} +${names.length - shown.length}` : words || "no tag";
}

const ticks = {
  /** Only a person's own earlier answer is ticked beforehand. A suggestion never is. */
  begin(card) {
    const own = card?.answers.find(({ who }) => who.toLowerCase() === session.who?.toLowerCase());
    ticked = tagsOf(own?.label ?? []);
  },

  /** A list is ticked as a whole, or cleared if it was. */
  toggle(answer) {
    const tags = Array.isArray(answer.label) ? tagsOf(answer.label) : [answer];
    const others = ticked.filter((tag) => !tags.some((other) => nameOf(other) === nameOf(tag)));
    ticked = tags.every(isTicked) ? others : [...others, ...tags];
  },

  answer: () => ({ label: [...new Set(ticked.map(nameOf))].sort() }),
};

function suggestion({ prediction }) {
  if (!isGuess(prediction)) return null;
  return { label: prediction.label, sure: `${percent(prediction.confidence)} sure of all` };
}

/** Ticked tags that are new stay in view. Text with | or ; is several tags. */
function options(typed) {
  const several = typed.split(/[|;]/).map((name) => name.trim()).filter(Boolean);
  if (several.length > 1) return [{ label: several.map((name) => known.exactly(name) ?? name) }];
  if (several[0]?.toLowerCase() === "none") return [];
  return [...known.options(several[0] ?? ""), ...(typed ? [] : ticked.filter((tag) => !classOf(tag)))];
}

function controls(desk) {
  const suggested = desk.suggestion?.label ?? [];
  const stateOf = (tag) => ({ suggested: suggested.includes(tag.label), ticked: isTicked(tag) });
  const single = options(desk.typed).filter(({ label }) => !Array.isArray(label));
  const { choices, unfolding, layout } = known.buttons(single, desk, { noun: "tag", stateOf });
  const { label } = ticks.answer();
  const extras = [
    html("button", { class: "suggested", disabled: !suggested.length, onclick: (event) => desk.choose(desk.suggestion, event) },
      html("kbd", {}, SUGGESTED), "Suggested"),
    html("button", { class: "primary save", onclick: (event) => desk.give(ticks.answer(), event) },
      html("kbd", {}, "↵"), label.length ? `Save ${count(label.length, "tag")}` : "Save no tag"),
    unfolding,
  ];
  return { choices, extras, layout };
}

export const tags = {
  text,
  swatch: (label) => namesIn(label).slice(0, 4).map(swatch),
  countable: true,
  map: () => ({ ...known.map(), legend: "A node is marked by the first of its tags. " }),
  measure: { field: "f1", title: "F1 of the tags on the rest", show: percent, isShare: true },

  box: () => ({ placeholder: classes().length ? "Find or add a tag" : "Type the first tag", inputMode: "text" }),
  suggestion,
  keyed: (key, card) => (key === SUGGESTED ? card && (suggestion(card) ?? { label: [] }) : known.keyed(key)),
  needs: known.needs,
  options,
  unclear: () => "For no tag, clear the box, leave all unticked and press Enter.",
  controls,
  ticks,
};
