// The switch between labelling everything and finding one class. This browser remembers it for each project.

import { announce, classes, listen, session } from "../server/session.js";
import { byId, fill, html } from "../shared/dom.js";

const select = byId("goal");

const key = () => `whichnode find ${session.project.key}`;

/** `id` is that of the class to find, or null. */
function choose(id) {
  localStorage.setItem(key(), JSON.stringify(id));
  session.find = id;
  announce("goal");
}

function draw() {
  if (session.find !== null && !classes().some(({ id }) => id === session.find)) choose(null);
  fill(select,
    html("option", { value: "null" }, "Label everything"),
    classes().map(({ id, name }) => html("option", { value: id }, `Find ${name}`)));
  select.value = JSON.stringify(session.find);
  select.hidden = !classes().length;
}

export function startGoal() {
  session.find = JSON.parse(localStorage.getItem(key()));
  draw();
}

select.addEventListener("change", () => {
  choose(JSON.parse(select.value));
  select.blur(); // or the next digit would choose another goal
});
listen("classes", draw);
