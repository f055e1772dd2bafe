// Answers that deserve a second look, and all the others. The lists follow the project while they are open.

import { complain } from "../frame/notices.js";
import { flushed } from "../server/outbox.js";
import { catchUp, inTurn, insist } from "../server/requests.js";
import { listen } from "../server/session.js";
import { arrange, byId, fill, html, muted, panel } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { GLANCE, SHIFT, reveal } from "../shared/glance.js";
import { LISTS } from "./lists.js";
import { Row } from "./row.js";

const [FEW, HISTORY, SPARE, MOST] = [6, 20, 100, 5000];

const view = byId("review");
let sections = {};

const keyOf = ({ node, who }) => JSON.stringify([node, who]);

class Section {
  #list;
  #rows = new Map();
  #total = html("span", { class: "badge" });
  #about = muted();
  #items = html("ul");
  #more = html("button", { onclick: () => this.#showMore() }, "Show more");

  constructor(name, list) {
    this.#list = list;
    this.shown = list.rolling ? HISTORY : FEW;
    this.element = panel(name, [list.title, this.#total], this.#about, this.#items, this.#more);
  }

  draw({ total, rows }, latest) {
    const { about, none, rolling } = this.#list;
    const listed = new Map(rows.map((data) => [keyOf(data), data]));
    const keys = new Set([...(rolling ? [] : this.#rows.keys()), ...[...listed.keys()].slice(0, this.shown)]);
    this.#rows = new Map([...keys].map((key) => [key, this.#rows.get(key) ?? new Row(this.#list, listed.get(key))]));
    for (const [key, row] of this.#rows) {
      if (listed.has(key)) row.update(listed.get(key));
      else row.settle(latest.find(({ node }) => node === row.node)?.answers);
    }
    arrange(this.#items, [...this.#rows.values()].map(({ element }) => element));
    fill(this.#total, total > 0 && count(total));
    fill(this.#about, total ? about : none);
    this.#more.hidden = total <= this.shown || this.shown >= MOST;
  }

  #showMore() {
    this.shown *= 4;
    load();
  }
}

/** The row under the pointer stays there. Any other that moves has to be seen again. */
function steadily(draw) {
  const top = (row) => Math.round(row.getBoundingClientRect().top);
  const before = new Map([...view.querySelectorAll("li")].map((row) => [row, top(row)]));
  const anchor = view.querySelector("li:hover") ?? view.querySelector("li:focus-within");
  draw();
  if (anchor?.isConnected) scrollBy(0, top(anchor) - before.get(anchor));
  for (const row of view.querySelectorAll("li")) {
    if (!(Math.abs(top(row) - before.get(row)) <= 2)) reveal(row, before.size ? SHIFT : GLANCE);
  }
}

const load = inTurn(async () => {
  await flushed();
  const limit = Math.min(Math.max(...Object.values(sections).map(({ shown }) => shown)) + SPARE, MOST);
  const [lists] = await Promise.all([insist(`review?limit=${limit}`), catchUp()]);
  if (lists.refusal) return complain("review", lists.refusal);
  if (view.hidden) return;
  steadily(() => {
    for (const [name, section] of Object.entries(sections)) section.draw(lists[name], lists.history.rows);
    arrange(view, Object.values(sections).map(({ element }) => element));
  });
});

export const review = {
  show({ returning }) {
    if (!returning) {
      sections = Object.fromEntries(Object.entries(LISTS).map(([name, list]) => [name, new Section(name, list)]));
      fill(view, panel("empty waiting", "Looking through the answers…"));
    }
    for (const row of view.querySelectorAll("li")) reveal(row);
    load();
  },
  refresh: load,
};

listen("review", load);
