// A node in little space.

import { html } from "./dom.js";

export const nodeAddress = (node) => `#node/${encodeURIComponent(node)}`;

export const nodeName = (node) => html("bdi", { class: "id" }, node);

export function picture({ width, ink }) {
  const height = ink.length / width;
  const canvas = html("canvas", { width, height, class: "picture", role: "img", "aria-label": "The node's picture" });
  const pixels = new Uint8ClampedArray(ink.flatMap((amount) => [0, 0, 0, amount]));
  canvas.getContext("2d").putImageData(new ImageData(pixels, width), 0, 0);
  return canvas;
}

/** A node in a list: its picture or text, and its id. */
export const brief = (item) =>
  html("span", { class: "brief" },
    item.picture && picture(item.picture),
    item.caption && html("bdi", { class: "caption", title: item.caption }, item.caption),
    html("bdi", { class: item.caption ? "id" : "caption" }, item.node));
