// The classes with their counts, and renaming and merging them.

import { act } from "../server/actions.js";
import { classes, session } from "../server/session.js";
import { arrange, byId, fill, html, refill } from "../shared/dom.js";
import { count, percent } from "../shared/format.js";
import { look, namesIn, swatch } from "../shared/marks.js";
import { bar } from "./figures.js";
import { spotlight } from "./map.js";

const rows = new Map(); // by identity
let edited; // { id, name, seen }: the class as it was when the editor opened

const nameOf = (identity) => classes().find(({ id }) => id === identity)?.name ?? null;

function edit(id, name) {
  edited = { id, name, seen: session.project.revision };
  const others = classes().filter((other) => other.id !== id);
  fill(byId("editor-title"), swatch(name), html("bdi", {}, name));
  fill(byId("into"), html("option", { value: "" }, "Choose a class"), others.map((other) => html("option", { value: other.id }, other.name)));
  byId("merging").hidden = !others.length;
  byId("new-name").value = name;
  byId("editor").showModal();
  byId("new-name").select();
}

function save(event, route, body, words) {
  event.preventDefault();
  act(route, { class_id: edited.id, seen: edited.seen, ...body }, { words: () => words });
  byId("editor").close();
  document.activeElement.blur();
}

function row(id) {
  const [on, off] = [() => spotlight(nameOf(id)), () => spotlight(null)];
  if (!rows.has(id)) rows.set(id, html("li", { onmouseenter: on, onfocusin: on, onmouseleave: off, onfocusout: off }));
  return rows.get(id);
}

/** Oldest first, so that no row moves as the counts change. `points` are the map's. */
export function drawClasses(counts, points) {
  const answers = new Map(Object.entries(counts));
  const most = Math.max(1, ...answers.values());
  const mapped = Map.groupBy(points.flatMap(({ label }) => namesIn(label)), (name) => name);
  for (const { id, name } of classes()) {
    const n = answers.get(name) ?? 0;
    row(id).style.setProperty("--colour", look(name).colour);
    refill(row(id),
      html("span", { class: "name" }, swatch(name), html("bdi", {}, name)),
      html("span", {}, count(n)),
      html("small", {}, points.length > 0 && percent((mapped.get(name)?.length ?? 0) / points.length)),
      html("button", { class: "quiet", "aria-label": `Rename or merge ${name}`, title: "Rename or merge", onclick: () => edit(id, name) }, "Edit"),
      bar(0, n / most));
  }
  arrange(byId("classes").querySelector("ul"), classes().map(({ id }) => row(id)));
  byId("classes").hidden = !classes().length;
}

byId("renaming").addEventListener("submit", (event) => {
  const name = byId("new-name").value.trim();
  save(event, "rename", { name }, `“${edited.name}” is renamed to “${name}”`);
});
byId("merging").addEventListener("submit", (event) => {
  const [into] = byId("into").selectedOptions;
  save(event, "merge", { into: Number(into.value) }, `“${edited.name}” is merged into “${into.text}”`);
});
