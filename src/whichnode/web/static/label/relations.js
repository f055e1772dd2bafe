// A node's edges, relation by relation: an author's papers, an account's transfers in and out.

import { html, muted, panel } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { brief } from "../shared/nodes.js";
import { chip, way } from "../ways/index.js";

const facts = (details) =>
  html("span", { class: "details" }, details.map(([name, text]) => html("span", {}, html("small", {}, name), " ", html("bdi", {}, text))));

/** A partner of the labelled kind shows its label, and any other the labels of those who share it. */
const edge = (row) =>
  html("li", {}, brief(row), facts(row.details),
    row.label !== null && chip(row.label, { limit: 18 }),
    way().countable && row.known.map(([label, n]) => chip(label, { limit: 14, note: `×${count(n)}` })));

const group = ({ title, total, totals, rows }) =>
  html("section", {},
    html("h3", {}, html("bdi", {}, title), html("span", { class: "badge" }, count(total)),
      totals.map(([name, sum]) => html("small", {}, `${name} ${sum} in all`))),
    html("ul", {}, rows.map(edge)),
    total > rows.length && muted(`and ${count(total - rows.length)} more`));

export function relations(groups) {
  if (groups.every(({ total }) => !total)) return panel("around", "No links", muted("This node has no edges."));
  return panel("around", "Links", html("div", { class: "neighbours relations", tabindex: 0, "aria-label": "Links" }, groups.map(group)));
}
