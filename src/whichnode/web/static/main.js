// The frame round the views: the address, the person, the theme, and whether answers are saved.

import { byId } from "./dom.js";
import { count } from "./format.js";
import { showLabelling } from "./label.js";
import { resume, unsent } from "./outbox.js";
import { showOverview } from "./overview.js";
import { showReview } from "./review.js";
import { announce, insist, learn, listen, session } from "./session.js";

const VIEWS = { label: showLabelling, overview: showOverview, review: showReview };
const troubles = new Map();
let back = "#label";
let refused = false;

function route() {
  const [name, node] = location.hash.slice(1).split("/");
  const view = Object.hasOwn(VIEWS, name) ? name : "label";
  if (name !== "node") back = `#${view}`;
  for (const id of Object.keys(VIEWS)) byId(id).hidden = id !== view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === back ? "page" : null;
  if (view === "label") document.activeElement.blur(); // Enter should answer, not follow the link again
  scrollTo(0, 0);
  VIEWS[view](name === "node" ? decodeURIComponent(node) : undefined, back);
}

function drawSaving() {
  const waiting = unsent().length;
  const [reason] = troubles.values();
  const kept = waiting ? ` ${count(waiting, "change")} ${waiting > 1 ? "are" : "is"} kept in this browser, to be sent again.` : "";
  byId("trouble").hidden = !reason;
  byId("trouble").textContent = reason ? `${reason}${kept} Still trying…` : "";
  const state = waiting ? (reason ? "unsaved" : "saving") : refused ? "unsaved" : "saved";
  byId("saving").className = state;
  byId("saving").textContent = { saved: "✓ Saved", saving: "Saving…", unsaved: "✕ Not saved" }[state];
}

function askName() {
  byId("name").value = session.who ?? "";
  byId("welcome").showModal();
}

function setTheme(theme) {
  if (theme) localStorage.setItem("whichnode theme", (document.documentElement.dataset.theme = theme));
}

listen("trouble", ({ topic, reason }) => {
  if (reason) troubles.set(topic, reason);
  else troubles.delete(topic);
  drawSaving();
});
listen("sent", ({ refusal }) => (refused = !!refusal));
listen("outbox", drawSaving);
listen("project", () => {
  const { name, labelled } = session.project;
  document.title = `${name} · whichnode`;
  byId("project-name").textContent = name;
  byId("count").textContent = `${count(labelled)} answered`;
});

byId("person").addEventListener("click", askName);
byId("welcome").addEventListener("close", () => session.who || askName());
byId("welcome").addEventListener("submit", (event) => {
  event.preventDefault();
  localStorage.setItem("whichnode name", (byId("person").textContent = session.who = byId("name").value.trim()));
  byId("welcome").close();
  document.activeElement.blur();
  announce("person");
});
byId("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  setTheme((document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark");
});
addEventListener("beforeunload", (event) => unsent().length && event.preventDefault());

setTheme(localStorage.getItem("whichnode theme"));
learn(await insist("fetching", "project"));
resume();
addEventListener("hashchange", route);
route();
byId("person").textContent = session.who ?? "Name";
if (!session.who) askName();
