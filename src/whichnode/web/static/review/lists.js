// What each list of Review shows of a row, and the moves that it offers: { text, route, body, words }.

import { complain } from "../frame/notices.js";
import { play, putFirst } from "../server/hand.js";
import { fetchCard } from "../server/requests.js";
import { byId, html } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { answerChips, chip, sent, way } from "../ways/index.js";

const when = (at) => new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

const overrule = (verb, label, class_id) => ({
  text: `${verb} ${way().text(label, 24)}`,
  route: "answer",
  body: { label: sent(label), class_id, overrule: true },
  words: () => [" is ", chip(label, { limit: 32 }), " for everyone"],
});

const CONFIRM = { text: "It is right", route: "confirm", words: () => " is confirmed" };

const PUT_BACK = {
  text: "Put back",
  route: "restore",
  words: () => " is put back, and is next under Label",
  onUndo: play,
  async onSaved(node) {
    const card = await fetchCard(node);
    if (card.refusal) complain("restore", card.refusal);
    else if (byId("label").hidden) putFirst([card]); // or else it comes with a later hand
  },
};

export const LISTS = {
  conflicts: {
    title: "Conflicts",
    about: "People gave different answers. Keeping one overrules the others.",
    none: "Nobody disagrees.",
    facts: ({ answers }) => answerChips(answers),
    moves({ answers }) {
      const given = new Map(answers.map((answer) => [JSON.stringify(answer.label), answer]));
      return [...given.values()].map(({ label, class_id }) => overrule("Keep", label, class_id));
    },
  },
  suspects: {
    title: "Answers that look wrong",
    about: "The other answers speak against these. Changing one overrules whoever gave it.",
    none: "No answer stands out.",
    gone: "No longer in doubt",
    facts: ({ answers, chance }) => [answerChips(answers), html("small", {}, `${percent(chance)} chance of a mistake`)],
    moves: ({ suggested, suggested_id: id }) => (way().countable ? [overrule("Make it", suggested, id), CONFIRM] : [CONFIRM]),
  },
  skipped: {
    title: "Skipped",
    about: "These are not asked again until they are put back.",
    none: "Nothing is skipped.",
    facts: () => [],
    moves: () => [PUT_BACK],
  },
  history: {
    title: "History",
    about: "The answers that stand, latest first.",
    none: "No answers yet.",
    rolling: true, // new rows come first and old ones leave, where the other lists keep every row in its place
    facts: ({ label, who, at, reason }) => [chip(label, { note: who }), html("small", {}, when(at), reason === "audit" && " · audit")],
    moves: () => [],
  },
};
