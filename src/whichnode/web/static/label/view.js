// The labelling view: a card above, and the desk below that answers it.

import { hand, topUp } from "../server/hand.js";
import { listen } from "../server/session.js";
import { byId, fill, html, muted, panel } from "../shared/dom.js";
import { SHIFT, reveal } from "../shared/glance.js";
import { way } from "../ways/index.js";
import { cardView, drawReasons } from "./card.js";
import { clearDesk, drawDesk } from "./desk.js";
import "./keys.js";
import { current, loadOpened, open, opened } from "./turn.js";

let drawn;

const gist = (card) => JSON.stringify([card?.node, card?.answers]);

function placeholder() {
  if (opened?.refusal) return panel("empty", "No such node", muted(opened.refusal));
  if (opened || !hand.exhausted) return panel("empty waiting", "Choosing a node…");
  if (hand.refusal) return panel("empty", "No node could be chosen", muted(hand.refusal));
  return panel("empty", "No node is left for you",
    muted("Every node is answered, skipped or with someone else."), html("a", { href: "#overview" }, "See the overview"));
}

function draw() {
  if (byId("label").hidden) return;
  const card = current();
  if (!card || card !== drawn) fill(byId("card"), card ? cardView(card, opened) : placeholder());
  if (gist(card) !== gist(drawn)) {
    byId("overrule").checked = false;
    way().ticks?.begin(card);
    reveal(byId("card"));
  }
  const left = drawn && card?.node !== drawn.node;
  drawn = card;
  if (!left) return drawDesk();
  clearDesk();
  scrollTo(0, 0);
}

export const labelling = {
  show({ node, back }) {
    open(node, back);
    byId("overrule").checked = false;
    document.activeElement.blur(); // Enter should answer, not follow the link again
    draw();
    reveal(byId("card"));
    if (opened) loadOpened();
    else topUp();
  },

  refresh() {
    if (opened) loadOpened();
    else if (hand.exhausted) topUp();
  },
};

listen("hand", draw);
listen("classes", () => {
  if (drawn) drawReasons(drawn, opened);
  drawDesk();
  reveal(byId("choices"), SHIFT);
});
byId("welcome").addEventListener("submit", () => reveal(byId("card")));
