// Outside the Label view, a bar that says what was just done and takes it back.

import { canUndo, undo } from "../server/actions.js";
import { listen } from "../server/session.js";
import { byId, fill } from "../shared/dom.js";
import { PAUSE, reveal, seen } from "../shared/glance.js";

const bar = byId("receipt");
const button = bar.querySelector("button");
let typed = ""; // the keys since the last pause
let pause;

export const hideReceipt = () => (bar.hidden = true);

function undoIfAlone(event) {
  if (bar.hidden || event.repeat || event.target.closest("input, dialog, select")) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "ArrowLeft") return undo();
  if (event.key.length === 1) typed += event.key;
  clearTimeout(pause);
  pause = setTimeout(() => {
    if (typed === "u") undo();
    typed = "";
  }, PAUSE);
}

listen("said", ({ words, failed }) => {
  fill(bar.firstChild, words());
  button.disabled = !canUndo();
  bar.hidden = failed; // a notice tells of that, and Undo would take back something else
  reveal(bar);
});
button.addEventListener("click", (event) => seen(bar, event) && undo());
addEventListener("keydown", (event) => byId("label").hidden && undoIfAlone(event));
