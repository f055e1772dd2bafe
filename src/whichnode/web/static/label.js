// The labelling view: the node in hand, or one opened for a second look, and the keys that answer it.

import { cardView } from "./card.js";
import { choiceButtons, keyMap, matches, parseQuantity, typingOnly } from "./choices.js";
import { byId, fill, html, muted, panel } from "./dom.js";
import { chip } from "./format.js";
import { giveBack, hand, play, topUp } from "./hand.js";
import { flushed, post } from "./outbox.js";
import { insist, learn, listen, session } from "./session.js";

const box = byId("typed");
const hasKeyboard = matchMedia("(hover)").matches;
const given = []; // what undo takes back, latest last
let revisit = null; // { card, back } while a node is open for a second look
let drawn;
let selected = -1;

const current = () => (revisit ? revisit.card : hand.cards[0]);
const say = (...words) => fill(byId("last"), words);
const named = (card) => html("bdi", { class: "id" }, card.node);

function suggestion() {
  const prediction = current()?.prediction;
  return prediction?.source === "model" ? prediction.label : null;
}

export async function showLabelling(node, back) {
  const opened = (revisit = node === undefined ? null : { card: null, back });
  draw();
  if (!opened) return topUp();
  await flushed();
  opened.card = await insist("fetching", `card?node=${encodeURIComponent(node)}`).catch((refusal) => {
    opened.refusal = refusal.message;
  });
  draw();
}

function placeholder() {
  if (revisit?.refusal) return panel("empty", "No such node", muted(revisit.refusal));
  if (revisit || !hand.exhausted) return panel("empty waiting", "Choosing a node…");
  return panel("empty", "No node is left for you",
    muted("Every node is answered, skipped or with someone else."), html("a", { href: "#overview" }, "See the overview"));
}

function draw() {
  const card = current();
  if (!card || card !== drawn) fill(byId("card"), card ? cardView(card, revisit) : placeholder());
  drawn = card;
  drawDesk();
}

function drawDesk() {
  const { regression, current: classes } = session.project;
  const typing = typingOnly();
  const focused = document.activeElement.dataset.label;
  const buttons = choiceButtons(matches(box.value), { selected, suggested: suggestion(), choose: answer });
  fill(byId("choices"), buttons);
  buttons.find((button) => button.dataset.label === focused)?.focus();
  buttons[selected]?.scrollIntoView({ block: "nearest" });
  byId("choices").classList.toggle("many", classes.size > 12);
  byId("choices").style.setProperty("--letters", Math.max(0, ...buttons.map((button) => button.querySelector("bdi").textContent.length)));
  box.placeholder = box.ariaLabel = regression ? "Type a number ↵"
    : !classes.size ? "Type the first class ↵"
    : typing || !hasKeyboard ? "Find or add a class" : "Press / to find or add a class";
  byId("skip").firstChild.textContent = typing ? "→" : "s";
  byId("undo").firstChild.textContent = typing ? "←" : "u";
  byId("undo").disabled = !given.length;
  if ((typing || !classes.size) && document.activeElement === document.body && hasKeyboard) box.focus();
}

function clearBox() {
  box.value = "";
  selected = -1;
  document.activeElement.blur();
}

/** `label` is null for a skip. */
function answer(label) {
  const card = current();
  if (!card) return;
  const reply = { who: session.who, node: card.node, label: label === null ? null : String(label), overrule: !!revisit };
  if (!card.answers.length || card.answers.some((earlier) => earlier.label !== label)) {
    post("answer", reply);
    given.push({ card, reply, revisited: !!revisit });
  }
  if (typeof label === "string") learn({ ...session.project, classes: [...session.project.current, label] });
  say(named(card), label === null ? " skipped" : [" is ", chip(label)]);
  clearBox();
  play(card.node);
  scrollTo(0, 0);
  if (revisit) [location.hash, revisit.card] = [revisit.back, null];
  draw();
}

function undo() {
  if (!given.length) return say("Nothing to undo here. Older answers are under Review.");
  const { card, reply, revisited } = given.pop();
  post("undo", reply);
  if (!revisited) giveBack(card);
  say("Took back ", named(card));
  clearBox();
  draw();
}

function submit() {
  if (!box.value.trim()) return suggestion() !== null && !session.project.regression && answer(suggestion());
  if (!session.project.regression) return answer(matches(box.value)[selected].label);
  const value = parseQuantity(box.value);
  if (value === null) return say(`“${box.value}” is not clear as a number. Write it like 1234.5`);
  answer(value);
}

function move(step) {
  const options = matches(box.value).length;
  selected = (selected + step + options) % options;
  drawDesk();
}

function cancel() {
  if (revisit && !box.value) location.hash = revisit.back;
  clearBox();
  drawDesk();
}

function command({ key, target }) {
  if (key === "Escape") return cancel;
  if (key === "Enter") return target.closest("a, button") ? null : submit;
  if (target === box && box.value) {
    return session.project.regression ? null : { ArrowDown: () => move(1), ArrowUp: () => move(-1) }[key];
  }
  const always = { ArrowRight: () => answer(null), ArrowLeft: undo }[key];
  if (always || target === box) return always;
  if (key === "/") return () => box.focus();
  if (typingOnly()) return key.length === 1 && key !== " " && box.focus();
  const label = keyMap().get(key.toLowerCase());
  return label === undefined ? { s: () => answer(null), u: undo }[key.toLowerCase()] : () => answer(label);
}

document.addEventListener("keydown", (event) => {
  if (byId("label").hidden || byId("welcome").open) return;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const run = command(event);
  if (!run) return;
  event.preventDefault();
  if (!event.repeat) run(); // a key that is held down must not label nodes unseen
});
box.addEventListener("input", () => {
  selected = box.value.trim() ? 0 : -1;
  drawDesk();
});
byId("entry").addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
byId("skip").addEventListener("click", () => answer(null));
byId("undo").addEventListener("click", undo);

listen("hand", draw);
listen("sent", ({ reply, refusal, warnings, conflicts }) => {
  const place = given.findIndex((each) => each.reply === reply);
  if (refusal && place >= 0) giveBack(given.splice(place, 1)[0].card);
  if (refusal) say(html("strong", {}, `Not saved: ${refusal.message}`));
  else if (warnings?.length) say(html("strong", {}, warnings[0]));
  else if (conflicts?.length) say(named(reply), " has another answer too. It is listed under Review.");
  draw();
});
listen("person", () => {
  given.length = hand.cards.length = 0;
  draw();
  topUp();
});
