// The nodes that this person is to label. More are fetched while they read, so the next is there at once.

import { flushed, unsent } from "./outbox.js";
import { announce, insist, learn, session } from "./session.js";

const LOW = 3;

export const hand = { cards: [], exhausted: false };

let fetching = false;
let played = new Set(); // nodes answered since the last fetch began, which its reply may still hold

export async function topUp() {
  if (fetching || hand.cards.length > LOW || !session.who) return;
  fetching = true;
  await flushed();
  played = new Set(unsent().map((reply) => reply.node));
  const { who } = session;
  const { cards, project } = await insist("fetching", "hand", { who }).finally(() => (fetching = false));
  if (who !== session.who) return topUp();
  // The card in view stays as it is, and so do those that an undo brought back.
  const kept = hand.cards.filter((card, place) => place === 0 || card.returned);
  const fresh = new Map(cards.filter((card) => !played.has(card.node)).map((card) => [card.node, card]));
  const order = new Set([...hand.cards.map((card) => card.node), ...fresh.keys()]);
  hand.cards = [...order].map((node) => kept.find((card) => card.node === node) ?? fresh.get(node)).filter(Boolean);
  hand.exhausted = cards.length === 0;
  if (!played.size) learn(project);
  announce("hand");
  if (played.size) topUp();
}

export function play(node) {
  played.add(node);
  hand.cards = hand.cards.filter((card) => card.node !== node);
  topUp();
}

export function giveBack(card) {
  hand.cards = [{ ...card, returned: true }, ...hand.cards.filter((other) => other.node !== card.node)];
}
