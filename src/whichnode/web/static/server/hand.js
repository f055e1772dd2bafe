// The nodes that this person is to label. More are fetched while they read, so the next is there at once.

import { flushed, unsent } from "./outbox.js";
import { fetchCard, inTurn, insist } from "./requests.js";
import { announce, classes, listen, session } from "./session.js";

const LOW = 3;

export const hand = { cards: [], exhausted: false, refusal: null };

const placed = new Set(); // nodes that were put in front here, and that the server's five may lack
let played = new Set(); // nodes dealt with since the last fetch began, which its reply may still hold

const refill = inTurn(async () => {
  await flushed();
  if (hand.cards.length > LOW) return;
  played = new Set(unsent().map((body) => body.node));
  const { who, find } = session;
  const { cards = [], refusal } = await insist("hand", { who, find });
  if (who !== session.who || find !== session.find) return;
  const fresh = new Map(cards.filter(({ node }) => !played.has(node)).map((card) => [card.node, card]));
  const stays = (card, place) => place === 0 || placed.has(card.node); // the card in view never changes
  const held = hand.cards.map((card, place) => (stays(card, place) ? card : fresh.get(card.node))).filter(Boolean);
  hand.cards = [...held, ...without([...fresh.values()], held)];
  Object.assign(hand, { exhausted: cards.length === 0, refusal });
  announce("hand");
});

const without = (cards, others) => cards.filter((card) => !others.some((other) => other.node === card.node));

export const topUp = () => session.who && refill();

export function play(node) {
  played.add(node);
  placed.delete(node);
  hand.cards = without(hand.cards, [{ node }]);
  announce("hand");
  topUp();
}

export function putFirst(cards) {
  for (const { node } of cards) placed.add(node);
  hand.cards = [...cards, ...without(hand.cards, cards)];
  announce("hand");
}

/** Show a newer card of a node that is in the hand, in the same place. The one in view gets no other suggestion. */
function renew(card) {
  const renewed = (old, place) => (place === 0 && card.prediction ? { ...card, prediction: old.prediction } : card);
  hand.cards = hand.cards.map((old, place) => (old.node === card.node ? renewed(old, place) : old));
  announce("hand");
}

function startAfresh() {
  Object.assign(hand, { cards: [], exhausted: false });
  placed.clear();
  announce("hand");
  topUp();
}

listen("sent", ({ card }) => card && renew(card));
listen("classes", async (before) => {
  const stands = (old) => classes().some(({ id, name }) => id === old.id && name === old.name);
  if (before.every(stands)) return;
  for (const { node } of hand.cards) {
    const card = await fetchCard(node);
    if (!card.refusal) renew(card);
  }
});
listen("person", startAfresh);
listen("goal", startAfresh);
