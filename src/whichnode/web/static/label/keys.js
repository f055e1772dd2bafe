// The keys of the labelling view. Only digits and Enter answer; anything else that is typed goes to the box.

import { sayFailed, undo } from "../server/actions.js";
import { byId } from "../shared/dom.js";
import { GLANCE, PAUSE, hintTooQuick, isSeen, markSeen } from "../shared/glance.js";
import { way } from "../ways/index.js";
import { scrollText } from "./card.js";
import { box, choose, clearDesk, moveSelection, retype, selecting, submit } from "./desk.js";
import { close, current, opened, skip } from "./turn.js";

const COMPOSING = 229; // Safari ends a composition before the Enter that ends it, and marks that key so
const PAGES = { ArrowDown: 0.2, ArrowUp: -0.2, PageDown: 0.9, PageUp: -0.9, " ": 0.9, End: 1e4, Home: -1e4 };

const answeredWith = new Set(); // keys, of which a merge may take one away
let burst = null; // { text, at }: a digit that answered, with its quick repeats
let lone = null; // the timer of an `s` or `u` that may yet begin a word

/** Whether the person is in the box on purpose, where every character is text. */
const writing = () => box.value !== "" || (document.activeElement === box && !way().box().stays);

function cancel() {
  if (opened && !writing()) close();
  else clearDesk();
}

function stopWaiting() {
  clearTimeout(lone);
  lone = null;
}

/** `meant` is the node that had been seen when the key was pressed. */
function runIfAlone(meant) {
  const letters = box.value.toLowerCase();
  stopWaiting();
  if (!/^(s+|u+)$/.test(letters)) return;
  clearDesk();
  if (letters[0] === "u") for (const _ of letters) undo();
  else if (meant === current()?.node) skip();
  else hintTooQuick();
}

/** "2020" and "3d" begin with a key that answers. The next character shows that it was no answer. */
function takeBackAsWord(text) {
  const { ticks, keyed } = way();
  if (ticks) for (const key of text) ticks.toggle(keyed(key, current()));
  else undo();
  markSeen(byId("card"));
  retype(() => text);
}

function typeCharacter(event, wasLone) {
  const { key, timeStamp } = event;
  const started = burst && timeStamp - burst.at < GLANCE ? burst.text : "";
  const answer = !writing() && !way().needs(key) && way().keyed(key, current());
  burst = null;
  const isWord = way().ticks ? !answer : key !== started[0]; // several tags may be ticked in one go
  if (started && isWord) return takeBackAsWord(started);
  if (answer) {
    event.preventDefault();
    answeredWith.add(key);
    if (choose(answer, event) || (started && !way().ticks)) burst = { text: started + key, at: timeStamp };
    return;
  }
  if (!writing() && answeredWith.has(key) && !way().needs(key)) {
    event.preventDefault();
    return sayFailed(() => `The class with the key ${key} is gone. To type a name, press / first.`);
  }
  if (/^[su]$/i.test(key) && !way().needs(key) && (wasLone || !writing())) {
    lone = setTimeout(runIfAlone, PAUSE, isSeen(byId("card")) && current()?.node);
  }
  if (key === "/" && !box.value) event.preventDefault();
  box.focus();
}

function command({ key, target }) {
  if (key === "Escape") return cancel;
  if (key === "Enter") return !target.closest("a, button") && submit;
  if (!box.value && !selecting() && key === "ArrowRight") return skip;
  if (!box.value && !selecting() && key === "ArrowLeft") return undo;
}

/** Keys that may be held down, since they change nothing. */
function movement({ key, target }) {
  if (writing()) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    return step && (() => moveSelection(step));
  }
  const hasOwnUse = target !== box && target.closest("button, input, .neighbours");
  return key in PAGES && !hasOwnUse && (() => scrollText(PAGES[key]));
}

function press(event) {
  const { key, repeat, target } = event;
  const wasLone = lone !== null;
  if (repeat && wasLone) return event.preventDefault();
  stopWaiting();
  const shortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (shortcut || event.isComposing || (event.keyCode === COMPOSING && target === box)) return;

  const move = movement(event);
  const run = move || command(event);
  const character = [...key].length === 1 && (key !== " " || target === box);
  if (run) {
    event.preventDefault();
    burst = null;
    if (move || !repeat) run(event);
  } else if (character && repeat && !writing()) {
    event.preventDefault();
  } else if (character) {
    typeCharacter(event, wasLone);
  } else if (key === "Dead" || key === "Process") {
    box.focus();
  }
}

addEventListener("keydown", (event) => byId("label").hidden || event.target.closest("dialog, select") || press(event));
addEventListener("pointerdown", stopWaiting);
box.addEventListener("compositionstart", stopWaiting);
