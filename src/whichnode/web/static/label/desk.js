// The buttons and the box that answer the card.

import { canUndo, sayFailed, undo } from "../server/actions.js";
import { listen, session } from "../server/session.js";
import { byId, fill, html, refill } from "../shared/dom.js";
import { seen } from "../shared/glance.js";
import { way } from "../ways/index.js";
import { current, give, opened, skip, skippable } from "./turn.js";

export const box = byId("typed");

const choices = byId("choices");
const hasMouse = matchMedia("(hover)").matches; // elsewhere, focus would bring up a keyboard over the card
let place = -1; // of the selected one among the options

const options = () => way().options(box.value);

const suggestion = () => current() && way().suggestion(current());

export function retype(change) {
  box.value = change(box.value);
  box.focus();
  selectFirst();
}

/** What a key or a button does with an answer: it gives it, or only ticks it. Returns whether it did. */
export function choose(answer, event) {
  const { ticks } = way();
  if (!ticks) return give(answer, event);
  if (!current() || !seen(byId("card"), event)) return false;
  ticks.toggle(answer);
  clearBox();
  return true;
}

function drawOverruling() {
  const others = (current()?.answers ?? []).map(({ who }) => who).filter((who) => who.toLowerCase() !== session.who?.toLowerCase());
  byId("overruling").hidden = !others.length;
  byId("overruling").lastChild.textContent = `Overrule ${others.join(", ")}: my answer replaces theirs`;
}

function drawTools() {
  const { placeholder, inputMode, stays } = way().box();
  Object.assign(box, { placeholder, inputMode, ariaLabel: placeholder });
  if (stays && hasMouse && document.activeElement === document.body) box.focus();
  const [key, words] = byId("skip").children;
  key.textContent = opened ? "Esc" : way().needs("s") ? "→" : "s";
  words.textContent = opened ? "Back" : skippable() ? "Skip" : "Next";
  byId("undo").firstChild.textContent = way().needs("u") ? "←" : "u";
  byId("undo").disabled = !canUndo();
}

export function drawDesk() {
  const controls = way().controls({
    typed: box.value,
    selected: options()[place],
    suggestion: suggestion(),
    give: (answer, event) => seen(choices, event) && give(answer, event),
    choose: (answer, event) => seen(choices, event) && choose(answer, event),
    retype,
  });
  // The card would jump with each letter if the choices shrank to those found.
  choices.style.height = box.value ? choices.style.height || `${choices.offsetHeight || ""}px` : "";
  choices.style.setProperty("--letters", controls.layout?.letters ?? 0);
  choices.classList.toggle("dense", !!controls.layout?.dense);
  refill(choices, controls.choices);
  refill(byId("extras"), controls.extras);
  choices.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  drawOverruling();
  drawTools();
}

function clearBox() {
  box.value = "";
  place = -1;
  if (!way().box().stays) box.blur();
  drawDesk();
}

export function clearDesk() {
  byId("desk").classList.remove("unfolded");
  clearBox();
}

function selectFirst() {
  place = /[^\s/]/.test(box.value) ? 0 : -1;
  drawDesk();
}

export function moveSelection(step) {
  const n = options().length;
  place = place < 0 && step < 0 ? n - 1 : (place + step + n) % (n || 1);
  drawDesk();
}

export const selecting = () => place >= 0;

const refuse = (typed) => sayFailed(() => way().unclear(typed));

/** What Enter does: it chooses the selected option, or else gives what is ticked or the suggestion. */
export function submit(event) {
  const answer = selecting() ? options()[place] : (way().ticks?.answer() ?? suggestion());
  if (answer) (selecting() ? choose : give)(answer, event);
  else if (box.value) refuse(box.value);
}

box.addEventListener("input", selectFirst);
byId("entry").addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event);
});
byId("skip").addEventListener("click", skip);
byId("undo").addEventListener("click", (event) => seen(byId("card"), event) && undo());
byId("overrule").addEventListener("click", (event) => event.detail && event.target.blur());
listen("said", ({ words }) => {
  fill(byId("last"), html("span", {}, words()));
  byId("undo").disabled = !canUndo();
});
