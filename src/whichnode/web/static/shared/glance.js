// No click, tap or key acts on something that has not been on the screen long enough to be seen.

import { byId } from "./dom.js";

export const GLANCE = 250; // longer than a double click, shorter than anyone's reading and choosing
export const SHIFT = 700; // for what moves by itself, since a hand is then already on its way
export const PAUSE = 400; // letters that are closer than this make a word

const waits = new WeakMap();

/** The element shows something new. The wait runs from its first paint, so never in a hidden tab. */
export function reveal(element, milliseconds = GLANCE) {
  const wait = Symbol();
  waits.set(element, wait);
  element.classList.add("unseen");
  requestAnimationFrame(() => setTimeout(() => waits.get(element) === wait && markSeen(element), milliseconds));
}

export const markSeen = (element) => element.classList.remove("unseen");

export const isSeen = (element) => !element.classList.contains("unseen");

export const hintTooQuick = () => byId("hurried").animate({ opacity: [1, 1, 1, 0] }, 1400);

/** Whether a press may act on the element. One that may not starts the wait again, so a burst never gets through. */
export function seen(element, event) {
  const doubleClick = event?.detail === 2;
  if (isSeen(element) && !doubleClick) return true;
  reveal(element);
  hintTooQuick();
  return false;
}

// A held Enter would press whichever button has the focus, again and again.
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
