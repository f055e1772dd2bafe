import { html } from "../shared/dom.js";

export const isGuess = (prediction) => ["model", "hint"].includes(prediction?.source);

/** A button for the suggestion. It keeps its place when there is none. */
export function suggestionButton({ suggestion, give }, draw) {
  if (!suggestion) return html("button", { class: "accept", disabled: true }, "No suggestion");
  const attributes = {
    class: "accept suggested",
    title: `Accept the suggestion: ${suggestion.label}`,
    "data-class": suggestion.class_id,
    onclick: (event) => give(suggestion, event),
  };
  return html("button", attributes, html("kbd", {}, "↵"), draw(suggestion.label));
}
