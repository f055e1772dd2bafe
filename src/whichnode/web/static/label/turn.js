// The node that an answer is for: the first of the hand, or one that was opened for a second look.

import { act } from "../server/actions.js";
import { hand, play, putFirst } from "../server/hand.js";
import { flushed } from "../server/outbox.js";
import { fetchCard, inTurn } from "../server/requests.js";
import { announce } from "../server/session.js";
import { byId } from "../shared/dom.js";
import { seen } from "../shared/glance.js";
import { nodeName } from "../shared/nodes.js";
import { chip, sent } from "../ways/index.js";

/** { node, back, card, refusal } during a second look. */
export let opened = null;

export const current = () => (opened ? opened.card : hand.cards[0]);

/** A skip would withdraw the person's own answer, so such a node is only left. */
export const skippable = () => !opened && !current()?.answers.length;

export function open(node, back) {
  opened = node === undefined ? null : { node, back };
}

/** An opened card is replaced only when its answers have changed. */
export const loadOpened = inTurn(async () => {
  const look = opened;
  if (!look) return;
  await flushed();
  const card = await fetchCard(look.node);
  if (look.closed) return;
  if (card.refusal) look.refusal = card.refusal;
  else if (JSON.stringify(card.answers) !== JSON.stringify(look.card?.answers)) look.card = card;
  else look.card.revision = card.revision;
  announce("hand");
});

export function close() {
  Object.assign(opened, { card: null, closed: true });
  location.hash = opened.back;
}

function send(body, words) {
  const card = current();
  const onUndo = opened ? undefined : () => putFirst([card]);
  act("answer", { node: card.node, seen: card.revision, ...body }, { words: () => [nodeName(card.node), words()], onUndo });
  if (opened) close();
  play(card.node);
}

/** Returns whether the answer was taken. */
export function give({ label, class_id }, event) {
  if (!current() || !seen(byId("card"), event)) return false;
  const overrule = byId("overrule").checked;
  send({ label: sent(label), class_id, overrule }, () => [" is ", chip(label, { limit: 32 }), overrule && " for everyone"]);
  return true;
}

export function skip(event) {
  if (opened) return close();
  if (!current() || !seen(byId("card"), event)) return;
  if (skippable()) send({ label: null }, () => " is skipped");
  else play(current().node);
}
