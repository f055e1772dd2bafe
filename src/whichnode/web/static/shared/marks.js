// Each class's colour and shape. They follow its identity, and always stand beside its name.

import { classes } from "../server/session.js";
import { svg } from "./dom.js";

const COLOURS = 10;
const SHAPES = [
  "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  "M-.9-.9h1.8v1.8h-1.8z",
  "M0-1.2 1.15.85h-2.3z",
  "M0-1.25 1.25 0 0 1.25-1.25 0z",
  "M-.4-1.15h.8v.75h.75v.8h-.75v.75h-.8v-.75h-.75v-.8h.75z",
  "M0 1.2 1.15-.85h-2.3z",
  "M0-1.3.38-.45 1.25-.35.6.25.78 1.12 0 .68-.78 1.12-.6.25-1.25-.35-.38-.45z",
];

/** A label's classes: its tags, or itself. */
export const namesIn = (label) => (label === null ? [] : [label].flat());

/** Ten colours and seven shapes give seventy classes a mark of their own. */
export function look(label) {
  const id = classes().find(({ name }) => name === namesIn(label)[0])?.id;
  if (id === undefined) return { colour: "var(--muted)", shape: SHAPES[0] };
  return { colour: `var(--class-${id % COLOURS})`, shape: SHAPES[id % SHAPES.length] };
}

export function mark(label, x, y, size, attributes = {}, ...children) {
  const { colour, shape } = look(label);
  const transform = `translate(${x} ${y}) scale(${size})`;
  return svg("path", { d: shape, transform, style: { fill: colour }, ...attributes }, children);
}

export const swatch = (label) =>
  svg("svg", { class: "swatch", viewBox: "-1.3 -1.3 2.6 2.6", "aria-hidden": true }, mark(label, 0, 0, 1));
