// A node's neighbours, as a drawing and as a list under the same letters.

import { html, muted, panel, svg } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { mark } from "../shared/marks.js";
import { brief } from "../shared/nodes.js";
import { chip, way } from "../ways/index.js";

const letter = (number) => String.fromCharCode(65 + number);

function drawing({ degree, shown, links }) {
  const places = shown.length + (degree > shown.length);
  const at = (number, radius) => {
    const angle = (2 * Math.PI * number) / places - (places > 2 ? Math.PI / 2 : 0);
    return [1.5 * radius * Math.cos(angle), radius * Math.sin(angle)];
  };
  const line = ([x1, y1], [x2, y2], kind) => svg("line", { x1, y1, x2, y2, class: kind });
  const text = ([x, y], words, kind) => svg("text", { x, y, class: kind }, words);
  const disc = ([cx, cy], r, kind) => svg("circle", { cx, cy, r, class: kind });
  const name = ([x, y], label, gap) => {
    const words = way().text(label, 12);
    if (Math.abs(x) < 45) return text([x, y + Math.sign(y) * (gap + 5)], words, "name");
    return text([x + Math.sign(x) * gap, y], words, x < 0 ? "name left" : "name right");
  };
  // One step further out: the answers there, and a few dots for the nodes that have none.
  const beyond = shown.flatMap((neighbour, number) => {
    const labels = [...new Set(neighbour.beyond)].slice(0, places > 6 ? 1 : 2);
    const dots = Math.min(neighbour.degree - 1, places > 6 ? 2 : 4) - labels.length;
    return [...labels, ...Array(Math.max(dots, 0)).fill(null)].map((label, rank, all) => ({
      label,
      from: at(number, 62),
      to: at(number + ((rank - (all.length - 1) / 2) * places) / 24, 106),
    }));
  });
  const rest = at(shown.length, 62);
  return svg("svg", { class: "drawing", viewBox: "-235 -128 470 256", role: "img", "aria-label": "The neighbours listed below" },
    links.map(([a, b]) => line(at(a, 62), at(b, 62), "faint")),
    beyond.map(({ from, to }) => line(from, to, "faint")),
    shown.map((_, number) => line([0, 0], at(number, 62))),
    degree > shown.length && [line([0, 0], rest, "many"), text(rest, `+${count(degree - shown.length)}`, "name")],
    beyond.map(({ label, to }) => (label === null ? disc(to, 3, "unknown") : [mark(label, ...to, 5.5), name(to, label, 9)])),
    shown.map(({ label }, number) => {
      const place = at(number, 62);
      if (label === null) return [disc(place, 11, "unknown"), text(place, letter(number))];
      return [mark(label, ...place, 13), text(place, letter(number), "on-colour"), name(place, label, 18)];
    }),
    disc([0, 0], 16, "centre"),
    text([0, 0], "?", "question"));
}

export function neighbourhood(around) {
  const { degree, known, shown } = around;
  if (!degree) return panel("around", "No neighbours", muted("This node has no edges."));
  const counted = ([label, n]) => chip(label, { limit: 18, note: `×${count(n)}` });
  const tally = html("span", { class: "tally" }, way().countable && known.map(counted));
  return panel("around", [html("span", {}, count(degree, "neighbour")), tally],
    drawing(around),
    html("ol", { class: "neighbours", tabindex: 0, "aria-label": "Neighbours" },
      shown.map((neighbour, number) =>
        html("li", {}, html("span", { class: "letter" }, letter(number)), brief(neighbour),
          neighbour.label !== null && chip(neighbour.label, { limit: 22 })))));
}
