// Answers that deserve a second look, and all the others. Each can be changed.

import { byId, fill, html, muted, panel } from "./dom.js";
import { brief, chip, count, labelText, nodeAddress, percent, shortened } from "./format.js";
import { flushed, post } from "./outbox.js";
import { insist, session } from "./session.js";

const [FEW, MANY] = [6, 5000];
const shown = { conflicts: FEW, suspects: FEW, skipped: FEW, history: 20 };

const confirmation = ({ node, label }) => `whichnode confirmed ${session.project.key} ${JSON.stringify([node, label])}`;

const act = (words, change) =>
  html("button", { onclick: () => showReview(change()) }, words);

const send = (action, node, label) => post(action, { who: session.who, node, label, overrule: true });

const setTo = (node, label, verb) => act(`${verb} ${shortened(labelText(label), 20)}`, () => send("answer", node, String(label)));

const by = (...words) => html("small", {}, words);

const when = (at) => new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

const LISTS = {
  conflicts: {
    title: "Conflicts",
    about: "People gave different answers. Yours replaces them all.",
    none: "Nobody disagrees.",
    cells: ({ node, answers }) => [
      answers.map(({ who, label }) => chip(label, by(who))),
      [...new Set(answers.map(({ label }) => label))].map((label) => setTo(node, label, "Keep")),
    ],
  },
  suspects: {
    title: "Answers that look wrong",
    about: "The other answers speak against these. Most doubtful first.",
    none: "No answer stands out.",
    cells: (row) => [
      [chip(row.label), by(`${percent(row.chance)} chance of a slip`)],
      [
        !session.project.regression && setTo(row.node, row.suggested, "Make it"),
        act("It is right", () => localStorage.setItem(confirmation(row), "")),
      ],
    ],
  },
  skipped: {
    title: "Skipped",
    about: "These are not asked again until they are put back.",
    none: "Nothing is skipped.",
    cells: ({ node }) => [[], act("Put back", () => send("undo", node, null))],
  },
  history: {
    title: "History",
    about: "The answers that stand, latest first.",
    none: "No answers yet.",
    cells: ({ label, who, at, reason }) => [[chip(label), by([who, when(at), reason === "audit" && "audit"].filter(Boolean).join(" · "))], []],
  },
};

function list(name, { total, rows }) {
  const { title, about, none, cells } = LISTS[name];
  const open = rows.filter((row) => name !== "suspects" || localStorage.getItem(confirmation(row)) === null);
  const left = total - rows.length + open.length;
  const item = (row) => {
    const [facts, actions] = cells(row);
    return html("li", { "data-node": row.node }, brief(row), html("span", { class: "facts" }, facts),
      html("span", { class: "actions" }, actions, html("a", { class: "button", href: nodeAddress(row.node) }, "Open")));
  };
  return panel(name, [title, left > 0 && html("span", { class: "badge" }, count(left))],
    muted(left ? about : none),
    html("ul", {}, open.slice(0, shown[name]).map(item)),
    left > shown[name] && shown[name] < MANY && act("Show more", () => (shown[name] *= 4)));
}

export async function showReview() {
  const controls = () => [...byId("review").querySelectorAll("button, a")];
  const focus = controls().indexOf(document.activeElement);
  await flushed();
  const lists = await insist("fetching", `review?limit=${Math.min(Math.max(...Object.values(shown)) + 100, MANY)}`);
  fill(byId("review"), Object.keys(LISTS).map((name) => list(name, lists[name])));
  controls()[focus]?.focus(); // someone who works by keyboard goes on from the same place
}
