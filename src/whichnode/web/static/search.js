// Finding a node by its id or its text.

import { flushed } from "./server/outbox.js";
import { inTurn, insist } from "./server/requests.js";
import { byId, fill, html, refill } from "./shared/dom.js";
import { count } from "./shared/format.js";
import { brief, nodeAddress } from "./shared/nodes.js";
import { chip } from "./ways/index.js";

const query = byId("query");
let opening = false; // Enter opens the first result, once that of the whole query is there

const result = (row) =>
  html("li", {}, html("a", { href: nodeAddress(row.node) }, brief(row), row.label !== null && chip(row.label)));

function summary(total, shown) {
  if (!total) return "No node holds all of these words.";
  return total > shown ? `The first ${shown} of ${count(total, "node")}` : count(total, "node");
}

const find = inTurn(async () => {
  await flushed();
  const q = query.value;
  const { total, rows = [], refusal } = await insist(`search?${new URLSearchParams({ q })}`);
  if (q !== query.value) return;
  fill(byId("found"), refusal ?? (q.trim() ? summary(total, rows.length) : "Every word must occur, in any letter case."));
  refill(byId("results"), rows.map(result));
  if (opening && rows.length && !byId("search").hidden) location.hash = nodeAddress(rows[0].node);
  opening = false;
});

query.addEventListener("input", find);
query.form.addEventListener("submit", (event) => {
  event.preventDefault();
  opening = true;
  find();
});

export const search = {
  show({ returning }) {
    if (!returning) query.select();
    find();
  },
  refresh: find,
};
