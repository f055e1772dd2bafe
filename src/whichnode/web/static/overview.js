// Where the project stands: progress, accuracy, whether to stop, the classes, and the map.

import { byId, fill, html, muted, panel } from "./dom.js";
import { chip, count, look, percent, quantity } from "./format.js";
import { hand } from "./hand.js";
import { mapView, spotlight } from "./map.js";
import { flushed } from "./outbox.js";
import { insist, session, token } from "./session.js";

const AUDIT_MORE = 20;

const figure = (...parts) => html("p", { class: "figure" }, parts);

const bar = (from, to, point) =>
  html("div", { class: "bar", "aria-hidden": true },
    html("span", { style: { left: `${100 * from}%`, width: `${100 * (to - from)}%` } }),
    point !== undefined && html("i", { style: { left: `${100 * point}%` } }));

function progress({ labelled, nodes, skipped, conflicts, suspects }) {
  const open = [[suspects, "doubtful answer"], [conflicts, "conflict"], [skipped, "skip"]].filter(([n]) => n);
  return panel("progress", "Progress",
    figure(count(labelled), html("small", {}, ` of ${count(nodes, "node")} answered`)),
    bar(0, labelled / nodes),
    muted(open.length ? html("a", { href: "#review" }, open.map((each) => count(...each)).join(", ")) : "Nothing waits for review."),
    html("a", { class: "button primary", href: `api/predictions.csv?token=${token}`, download: "" }, "Download predictions"));
}

async function auditMore() {
  await insist("fetching", "audit", { who: session.who, n: AUDIT_MORE });
  hand.cards.length = 0;
  location.hash = "#label";
}

function estimate({ accuracy, error, audited, notes }) {
  const [found, show] = session.project.regression ? [error, quantity] : [accuracy, percent];
  return panel("estimate", session.project.regression ? "Mean error on the rest" : "Accuracy on the rest",
    found ? figure(show(found.estimate), html("small", {}, ` ${show(found.low)} to ${show(found.high)}`)) : figure("Not measured"),
    accuracy && bar(found.low, found.high, found.estimate),
    muted(found && `A 90% interval, from ${count(audited, "audit answer")}. `, notes.join(" ")),
    html("button", { onclick: auditMore }, `Audit ${AUDIT_MORE} nodes now`));
}

function advice({ advice: { stop, reason }, labelled, relies_on }) {
  const [verdict, ...detail] = reason.split(": ");
  const rest = detail.join(": ");
  return panel("advice", "Can I stop?",
    figure(stop && "✓ ", verdict.replace(/\.$/, "")),
    html("p", {}, rest.charAt(0).toUpperCase() + rest.slice(1)),
    labelled > 0 && muted(`The model relies on ${relies_on}.`));
}

/** The answers of each class, and its share of the map's sample once that is there. */
function classes(status, points = []) {
  const counts = Object.entries(status.classes).sort((a, b) => b[1] - a[1]);
  const row = ([label, n]) => {
    const [on, off] = [() => spotlight(label), () => spotlight(null)];
    return html("li", { tabindex: 0, style: { "--accent": look(label).colour }, onmouseenter: on, onfocus: on, onmouseleave: off, onblur: off },
      chip(label), bar(0, n / (counts[0][1] || 1)), html("span", {}, count(n)),
      html("small", {}, points.length > 0 && percent(points.filter((point) => point.label === label).length / points.length)));
  };
  return panel("classes", ["Classes", html("small", {}, "answers, and share of the map")],
    counts.length ? html("ul", {}, counts.map(row)) : muted("No class yet."));
}

export async function showOverview() {
  const map = document.querySelector(".atlas") ?? panel("atlas", "Map", html("div", {}, muted("Laying out the map…")));
  await flushed();
  const status = await insist("fetching", "status");
  fill(byId("overview"), progress(status), estimate(status), advice(status), map, !session.project.regression && classes(status));
  const atlas = await insist("fetching", "map");
  fill(map.lastChild, mapView(atlas));
  document.querySelector(".classes")?.replaceWith(classes(status, atlas.points));
}
