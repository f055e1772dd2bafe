// The header: the project, the person and the theme.

import { announce, listen, session } from "../server/session.js";
import { byId } from "../shared/dom.js";
import { count } from "../shared/format.js";

function draw() {
  const { name, labelled } = session.project;
  document.title = `${name} · whichnode`;
  byId("project-name").textContent = name;
  byId("count").textContent = `${count(labelled)} answered`;
  byId("person").textContent = session.who ?? "Name";
}

function askName() {
  byId("name").value = session.who ?? "";
  byId("welcome").showModal();
}

function takeName(event) {
  event.preventDefault();
  const who = byId("name").value.trim();
  if (who !== session.who) {
    session.who = who;
    localStorage.setItem("whichnode name", who);
    announce("person");
  }
  byId("welcome").close();
  document.activeElement.blur();
  draw();
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem("whichnode theme", theme);
}

function flipTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  setTheme((document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark");
}

export function startFrame() {
  draw();
  if (!session.who) askName();
}

const theme = localStorage.getItem("whichnode theme");
if (theme) setTheme(theme);

listen("project", draw);
byId("person").addEventListener("click", askName);
byId("welcome").addEventListener("close", () => session.who || askName());
byId("welcome").addEventListener("submit", takeName);
byId("theme").addEventListener("click", flipTheme);
// A clicked button does not take the focus, or the next Enter would press it again.
addEventListener("mousedown", (event) => event.target.closest("button, nav a") && event.preventDefault());
