// One node: its text, why it is asked about, what the model makes of it, and its neighbours.

import { html, muted } from "./dom.js";
import { brief, chip, percent, picture, quantity } from "./format.js";
import { neighbourhood } from "./neighbourhood.js";
import { session } from "./session.js";

const letters = (text) => text.match(/\p{L}/gu)?.length ?? 0;

function contents(card) {
  const columns = card.columns.filter(([, text]) => text);
  const main = columns.reduce((best, column) => (letters(column[1]) > letters(best?.[1] ?? "") ? column : best), null);
  return html("div", { class: "contents", tabindex: 0, "aria-label": "The node's columns" },
    card.picture && picture(card.picture),
    main && html("p", { class: main[1].length > 160 ? "lead long" : "lead", dir: "auto", title: main[0] }, main[1]),
    html("dl", {}, columns.filter((column) => column !== main)
      .map(([name, text]) => [html("dt", { dir: "auto" }, name), html("dd", { dir: "auto" }, text)])),
    !columns.length && !card.picture && muted("This node has no text. Judge it by its id and its neighbours."));
}

function guess({ prediction, influences }) {
  if (!prediction) return null;
  const { label, source, confidence, spread } = prediction;
  const sure = spread === undefined ? `${percent(confidence)} sure` : `± ${quantity(spread)}`;
  const verdict = {
    model: [html("h3", {}, "Suggestion"), chip(label), ` ${sure}. These answers weigh most:`],
    human: [html("h3", {}, "Nearest"), "The other answers that weigh most on this node:"],
    none: [html("h3", {}, "Suggestion"), "None: no answer is linked to this node yet."],
  }[source];
  return [
    html("div", { class: "remark" }, verdict[0], html("p", {}, verdict.slice(1))),
    source !== "none" && html("ul", { class: "influences" }, influences.map((each) =>
      html("li", {}, brief(each), chip(each.label), html("small", { title: "Its weight" }, each.weight.toFixed(2))))),
  ];
}

export function cardView(card, revisit) {
  const share = session.project.audit_share;
  const badge = card.audit ? "Audit" : revisit ? "Second look" : "Chosen by the model";
  const remark = (title, ...words) => html("div", { class: "remark" }, html("h3", {}, title), html("p", {}, words));
  return [
    html("article", { class: "panel node", "data-node": card.node },
      html("div", { class: "heading" },
        html("h1", { dir: "auto" }, card.node),
        html("span", { class: card.audit ? "badge audit" : "badge" }, badge)),
      contents(card),
      html("div", { class: "reasons" },
        card.answers.length > 0 &&
          remark("Answers", card.answers.map(({ who, label }) => chip(label, html("small", {}, who)))),
        card.why && remark(revisit ? "Note" : "Why this one", card.why,
          card.audit && share > 0 && ` Audit nodes make up ${percent(share)} of the work.`),
        guess(card))),
    neighbourhood(card.neighbourhood),
  ];
}
