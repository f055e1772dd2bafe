// One node: its text, why it is asked about, what the model makes of it, and its neighbours.

import { hand } from "../server/hand.js";
import { fetchCard } from "../server/requests.js";
import { session } from "../server/session.js";
import { byId, classNames, fill, html, muted } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { brief, picture } from "../shared/nodes.js";
import { answerChips, chip, way } from "../ways/index.js";
import { neighbourhood } from "./neighbourhood.js";
import { relations } from "./relations.js";

const TITLE = 160; // a longer cell is a passage
const WORDY = 600; // with more text than this, it gets the card's whole height

const letters = (text) => text.match(/\p{L}/gu)?.length ?? 0;

/** The title is the short cell with the most letters. The other short ones are facts. */
function parts(columns) {
  const short = columns.filter(([, text]) => text && text.length <= TITLE);
  const [title] = short.filter(([, text]) => letters(text)).sort((a, b) => letters(b[1]) - letters(a[1]));
  const passages = columns.filter(([, text]) => text.length > TITLE);
  return { title, facts: short.filter((column) => column !== title), passages };
}

function contents(card) {
  const element = html("div", { class: "contents", tabindex: 0, "aria-label": "The node's columns" });
  const readOn = async ({ target }) => {
    target.disabled = true;
    const whole = await fetchCard(card.node, true);
    if (!whole.refusal) draw(whole);
  };
  const draw = ({ columns, cut }) => {
    const { title, facts, passages } = parts(columns);
    fill(element,
      card.picture && picture(card.picture),
      html("dl", {}, facts.map(([name, text]) => [html("dt", { dir: "auto" }, name), html("dd", { dir: "auto" }, text)])),
      passages.map(([name, text]) => html("div", { class: "passage" }, html("h3", { dir: "auto" }, name), html("p", { dir: "auto" }, text))),
      cut && html("button", { onclick: readOn }, "Show the whole text"),
      !(title || facts.length || passages.length || card.picture) && muted("This node has no text. Judge it by its id and its neighbours."));
  };
  element.addEventListener("scroll", () => {
    if (element.scrollTop + 2 * element.clientHeight > element.scrollHeight) element.querySelector("button")?.click();
  });
  draw(card);
  return element;
}

export function scrollText(pages) {
  const text = byId("card").querySelector(".contents");
  const scrolled = text?.scrollHeight > text?.clientHeight ? text : document.scrollingElement;
  scrolled.scrollBy(0, pages * scrolled.clientHeight);
}

const remark = (title, ...words) => html("div", { class: "remark" }, html("h3", {}, title), html("p", {}, words));

const influence = (each) =>
  html("li", {}, brief(each), chip(each.label, { limit: 22 }), html("small", { title: "Its weight" }, each.weight.toFixed(2)));

function guess(card) {
  const suggestion = way().suggestion(card);
  const influences = html("ul", { class: "influences" }, card.influences.map(influence));
  if (suggestion && card.prediction.source === "hint") return remark("Suggestion", chip(suggestion.label, { limit: 32 }), ` ${suggestion.sure}, from hints alone.`);
  if (suggestion) return [remark("Suggestion", chip(suggestion.label, { limit: 32 }), ` ${suggestion.sure}. These answers weigh most:`), influences];
  if (card.prediction?.source === "none") return remark("Suggestion", "None: no answer is linked to this node yet.");
  return card.prediction?.source === "human" && card.influences.length > 0 &&
    [remark("Nearest", "The other answers that weigh most on this node:"), influences];
}

function reasons(card, opened) {
  const share = session.project.audit_share;
  return [
    card.answers.length > 0 && remark("Answers", answerChips(card.answers)),
    card.why && remark(opened ? "Note" : "Why this one", card.why,
      card.audit && share > 0 && ` Audit nodes make up ${percent(share)} of the work.`),
    guess(card),
  ];
}

export const drawReasons = (card, opened) => fill(byId("card").querySelector(".reasons"), reasons(card, opened));

function badge(card, opened) {
  if (!card.audit) return html("span", { class: "badge" }, opened ? "Second look" : "Chosen by the model");
  const end = hand.cards.findIndex(({ audit }) => !audit);
  const more = opened ? 0 : (end < 0 ? hand.cards.length : end) - 1;
  return html("span", { class: "badge warning" }, "Audit", more > 0 && ` · ${more} more follow`);
}

export function cardView(card, opened) {
  const { title, passages } = parts(card.columns);
  const wordy = passages.reduce((sum, [, text]) => sum + text.length, 0) > WORDY;
  return [
    html("article", { class: classNames("panel node", wordy && "wordy"), "data-node": card.node },
      html("div", { class: "heading" }, html("h1", { dir: "auto" }, card.node), badge(card, opened)),
      title && html("p", { class: "lead", dir: "auto", title: title[0] }, title[1]),
      contents(card)),
    html("section", { class: "panel reasons" }, reasons(card, opened)),
    card.relations.length ? relations(card.relations) : neighbourhood(card.neighbourhood),
  ];
}
