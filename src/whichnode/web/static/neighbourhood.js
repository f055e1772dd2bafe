// A node's neighbours, as a drawing and as a list under the same letters.

import { html, muted, panel, svg } from "./dom.js";
import { brief, chip, count, labelText, mark, shortened } from "./format.js";

const letter = (number) => String.fromCharCode(65 + number);

function drawing({ degree, shown, links }) {
  const places = shown.length + (degree > shown.length);
  const at = (number, radius) => {
    const angle = (2 * Math.PI * number) / places - (places > 2 ? Math.PI / 2 : 0);
    return [1.55 * radius * Math.cos(angle), radius * Math.sin(angle)];
  };
  const line = ([x1, y1], [x2, y2], kind) => svg("line", { x1, y1, x2, y2, class: kind });
  const text = ([x, y], words, kind) => svg("text", { x, y, class: kind }, words);
  const disc = ([cx, cy], r, kind) => svg("circle", { cx, cy, r, class: kind });
  const name = ([x, y], label, gap) => text([x, y + (y < -1 ? -gap : gap)], shortened(labelText(label), 12), "name");
  const beyond = shown.flatMap((neighbour, number) =>
    [...new Set(neighbour.beyond)].map((label, rank, all) => ({
      label,
      from: at(number, 62),
      to: at(number + ((rank - (all.length - 1) / 2) * places) / 19, 104),
    })));
  const rest = at(shown.length, 62);
  return svg("svg", { class: "drawing", viewBox: "-210 -128 420 256", role: "img", "aria-label": "The neighbours listed below" },
    links.map(([a, b]) => line(at(a, 62), at(b, 62), "faint")),
    beyond.map(({ from, to }) => line(from, to, "faint")),
    shown.map((_, number) => line([0, 0], at(number, 62))),
    degree > shown.length && [line([0, 0], rest, "many"), text(rest, `+${count(degree - shown.length)}`, "name")],
    beyond.map(({ label, to }) => [mark(label, ...to, 5), name(to, label, 14)]),
    shown.map(({ label }, number) => {
      const place = at(number, 62);
      if (label === null) return [disc(place, 11, "unknown"), text(place, letter(number))];
      return [mark(label, ...place, 13), text(place, letter(number), "on-colour"), name(place, label, 23)];
    }),
    disc([0, 0], 16, "centre"),
    text([0, 0], "?", "question"));
}

export function neighbourhood(around) {
  const { degree, known, shown } = around;
  if (!degree) return panel("around", "No neighbours", muted("This node has no edges."));
  const tally = html("span", { class: "tally" }, known.map(([label, n]) => chip(label, html("small", {}, `×${count(n)}`))));
  return panel("around", [count(degree, "neighbour"), tally],
    drawing(around),
    html("ol", { class: "neighbours", tabindex: 0, "aria-label": "Neighbours" },
      shown.map((neighbour, number) =>
        html("li", {}, html("span", { class: "letter" }, letter(number)), brief(neighbour),
          neighbour.label !== null && chip(neighbour.label)))));
}
