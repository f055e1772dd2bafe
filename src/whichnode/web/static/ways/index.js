// A way of answering holds all that differs between tasks. An answer is { label, class_id }.
//
// Showing labels
//   text(label, limit)    a label in words, within `limit` letters if that leaves it clear
//   swatch(label)         its mark, if it has one
//   countable             whether equal labels are worth counting
//   map(points)           { dot(point), legend } for drawing the predictions
//   measure               { field, title, show(value), isShare } of the figure that `status` gives
// Answering
//   box()                 { placeholder, inputMode, stays }: the box for typing, and whether it keeps the focus
//   suggestion(card)      the answer that Enter gives, with `sure` in words; or null
//   keyed(key, card)      the answer that a key gives, if any
//   needs(key)            whether the key must be left for typing
//   options(typed)        the answers that the text in the box may mean, best first
//   unclear(typed)        why it means none
//   controls(desk)        { choices, extras, layout }: the buttons above the box, and those beside it
//   ticks                 { begin(card), toggle(answer), answer() }, if keys and options only tick parts of an
//                         answer. Enter then gives what is ticked.

import { session } from "../server/session.js";
import { html } from "../shared/dom.js";
import { oneClass } from "./one-class.js";
import { quantity } from "./quantity.js";
import { tags } from "./tags.js";

const WAYS = { classification: oneClass, multilabel: tags, regression: quantity };

export const way = () => WAYS[session.project.task];

/** A label as the server takes it. */
export const sent = (label) => (Array.isArray(label) ? label : String(label));

export const chip = (label, { limit, note } = {}) =>
  html("span", { class: "chip", title: limit && way().text(label) },
    way().swatch(label), html("bdi", {}, way().text(label, limit)), note && html("small", {}, note));

export const answerChips = (answers) => answers.map(({ who, label }) => chip(label, { note: who }));
