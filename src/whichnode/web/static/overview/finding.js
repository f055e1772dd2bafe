// Each class's figures, and for each class that is sought its curve and advice.

import { html, muted, svg } from "../shared/dom.js";
import { count, percent } from "../shared/format.js";
import { look, swatch } from "../shared/marks.js";
import { verdict } from "./figures.js";

const [WIDTH, HEIGHT, LEFT, BELOW] = [420, 170, 44, 24];
const COLUMNS = { left: ["Members left", count], precision: ["Precision", percent], recall: ["Recall", percent] };

const named = (name) => html("span", { class: "name" }, swatch(name), html("bdi", {}, name));

const figure = (found, show, vague) =>
  found ? [!vague && show(found.estimate), html("small", {}, ` ${show(found.low)} to ${show(found.high)}`)] : html("small", {}, "none predicted");

function row([name, tally]) {
  const cells = Object.entries(COLUMNS).map(([field, [, show]]) => html("td", {}, figure(tally[field], show, tally.vague.includes(field))));
  return html("tr", {},
    html("th", { scope: "row" }, named(name), tally.left && tally.note && html("small", {}, tally.note)),
    html("td", {}, count(tally.found)),
    tally.left ? cells : html("td", { colspan: cells.length }, html("small", {}, tally.note)));
}

export function census(tallies) {
  if (!Object.values(tallies).some(({ left }) => left)) return [];
  const headings = ["Class", "Found", ...Object.values(COLUMNS).map(([title]) => title)];
  return [
    html("h2", {}, "By class"),
    html("div", { class: "scrolling", tabindex: 0 },
      html("table", {},
        html("thead", {}, html("tr", {}, headings.map((title) => html("th", { scope: "col" }, title)))),
        html("tbody", {}, Object.entries(tallies).map(row)))),
    muted("Among the unlabelled nodes. The ranges are 90% intervals."),
  ];
}

function curve(name, points) {
  const [reviews, members] = points.at(-1);
  const x = (value) => LEFT + ((WIDTH - LEFT - 4) * value) / (reviews || 1);
  const y = (value) => 8 + (HEIGHT - BELOW - 8) * (1 - value / (members || 1));
  const title = `${count(members, "member")} in ${count(reviews, "review")}`;
  return svg("svg", { class: "curve", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    svg("path", { class: "axes", d: `M${x(0)} 8V${y(0)}H${WIDTH - 4}` }),
    svg("polyline", { points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" "), style: { stroke: look(name).colour } }),
    svg("text", { x: LEFT - 6, y: 14 }, count(members || 1)),
    svg("text", { x: LEFT - 6, y: y(0) }, "0"),
    svg("text", { x: WIDTH - 4, y: HEIGHT - 6 }, title));
}

/** `auditButton(name)` gives the button that draws by that class's score. */
export const searches = (finding, auditButton) =>
  Object.entries(finding).map(([name, search]) =>
    html("div", { class: "search" },
      html("div", {}, html("h3", {}, named(name)), verdict(search), auditButton(name)),
      curve(name, search.curve)));
