// Numbers, classes and nodes as people see them. A class always has its name beside its colour.

import { html, svg } from "./dom.js";
import { session } from "./session.js";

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

export const count = (n, noun) => `${n.toLocaleString("en")}${noun ? ` ${noun}${n === 1 ? "" : "s"}` : ""}`;

export const percent = (share) => (share > 0.99 && share < 1 ? "99%" : `${Math.round(100 * share)}%`);

export const quantity = (value) =>
  value.toLocaleString("en", Math.abs(value) < 1000 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0 });

export const labelText = (label) => (typeof label === "number" ? quantity(label) : label);

export const shortened = (text, limit) => ([...text].length > limit ? `${[...text].slice(0, limit - 1).join("")}…` : text);

/** Ten colours and seven shapes give seventy classes a mark of their own. */
export function look(label) {
  const number = session.project.classes.indexOf(label);
  if (number < 0) return { colour: "var(--accent)", shape: SHAPES[0] };
  return { colour: `var(--class-${number % COLOURS})`, shape: SHAPES[number % SHAPES.length] };
}

export function mark(label, x, y, size, attributes = {}, ...children) {
  const { colour, shape } = look(label);
  const transform = `translate(${x} ${y}) scale(${size})`;
  return svg("path", { d: shape, transform, style: { fill: colour }, ...attributes }, children);
}

export const swatch = (label) =>
  svg("svg", { class: "swatch", viewBox: "-1.3 -1.3 2.6 2.6", "aria-hidden": true }, mark(label, 0, 0, 1));

export const chip = (label, ...more) =>
  html("span", { class: "chip" }, !session.project.regression && swatch(label), html("bdi", {}, labelText(label)), more);

export function picture({ width, ink }) {
  const height = ink.length / width;
  const canvas = html("canvas", { width, height, class: "picture", role: "img", "aria-label": "The node's picture" });
  const pixels = new Uint8ClampedArray(ink.flatMap((amount) => [0, 0, 0, amount]));
  canvas.getContext("2d").putImageData(new ImageData(pixels, width), 0, 0);
  return canvas;
}

export const nodeAddress = (node) => `#node/${encodeURIComponent(node)}`;

/** A node in a list: its picture or text, and its id. */
export const brief = (item) =>
  html("span", { class: "brief" },
    item.picture && picture(item.picture),
    item.caption && html("bdi", { class: "caption", title: item.caption }, item.caption),
    html("bdi", { class: item.caption ? "id" : "caption" }, item.node));
