// Each node has one class. A digit gives it, or a few of its letters and Enter.

import { classes } from "../server/session.js";
import { html } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { swatch } from "../shared/marks.js";
import { answerOf, buttons, keyed, map, needs, options, text } from "./classes.js";
import { isGuess, suggestionButton } from "./suggestion.js";

function controls(desk) {
  const stateOf = ({ class_id }) => {
    const suggested = class_id !== undefined && class_id === desk.suggestion?.class_id;
    return { suggested, entered: suggested };
  };
  const { choices, unfolding, layout } = buttons(options(desk.typed), desk, { noun: "class", stateOf });
  const accept = suggestionButton(desk, (label) => [swatch(label), html("bdi", {}, text(label, 24))]);
  return { choices, extras: layout.dense && [accept, unfolding], layout };
}

export const oneClass = {
  text,
  swatch,
  countable: true,
  map,
  measure: { field: "accuracy", title: "Accuracy on the rest", show: percent, isShare: true },

  box: () => ({ placeholder: classes().length ? "Find or add a class" : "Type the first class", inputMode: "text" }),

  suggestion({ prediction }) {
    const suggested = isGuess(prediction) && classes().find(({ id }) => id === prediction.class_id);
    return suggested ? { ...answerOf(suggested), sure: `${percent(prediction.confidence)} sure` } : null;
  },

  keyed,
  needs,
  options,
  unclear: () => "Type the name of a class.",
  controls,
};
