// The three figures at the top of the overview, from `status`.

import { classNames, html, muted } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { chip, way } from "../ways/index.js";

const figure = (tone, ...parts) => html("p", { class: classNames("figure", tone) }, parts);

const at = (share) => `${100 * share}%`;

export const bar = (from, to, ...marks) =>
  html("div", { class: "bar", "aria-hidden": true }, html("span", { style: { left: at(from), width: at(to - from) } }), marks);

/** What waits is counted from Review's own `lists`, so that the two agree. */
export function progress({ labelled, nodes }, lists) {
  const nouns = { conflicts: "conflict", suspects: "doubtful answer", skipped: "skip" };
  const waiting = Object.keys(nouns).filter((name) => lists[name].total).map((name) => count(lists[name].total, nouns[name]));
  return [
    figure("", count(labelled), html("small", {}, ` of ${count(nodes, "node")} answered`)),
    bar(0, labelled / nodes),
    muted(waiting.length ? ["To review: ", html("a", { href: "#review" }, waiting.join(", "))] : "Nothing waits for review."),
  ];
}

/** The model's figure above that of giving every node the same answer, on one scale. */
function comparison(found, baseline) {
  const { field, show, isShare } = way().measure;
  const scale = isShare ? 1 : 1.1 * Math.max(found.high, baseline?.[field] ?? 0) || 1;
  const point = (value) => html("i", { style: { left: at(value / scale) } });
  return [
    bar(found.low / scale, found.high / scale, point(found.estimate)),
    baseline && html("div", { class: "baseline" },
      bar(0, 0, point(baseline[field])),
      html("p", {}, html("b", {}, show(baseline[field])), " by always answering ", chip(baseline.label, { limit: 24 }))),
  ];
}

export function estimate(status) {
  const { field, title, show } = way().measure;
  const { [field]: found, baseline, audited, notes } = status;
  const useless = baseline && !baseline.beaten;
  const range = found && html("small", {}, ` ${show(found.low)} to ${show(found.high)}`);
  return [
    html("h2", {}, title, found && useless && html("span", { class: "badge warning" }, "No proven gain")),
    found ? [figure(useless && "doubtful", show(found.estimate), range), comparison(found, baseline)] : figure("", "Not measured"),
    notes.length > 0 && html("p", {}, notes.join(" ")),
    found && muted(`The range is a 90% interval, from ${count(audited, "audit answer")}.`),
  ];
}

export function verdict({ stop, reason }) {
  const [heading, ...detail] = reason.split(": ");
  const rest = detail.join(": ");
  return [
    figure(stop && "good", stop && "✓ ", heading.replace(/\.$/, "")),
    html("p", {}, rest.charAt(0).toUpperCase() + rest.slice(1)),
  ];
}

const hinted = ({ hints, labelled }) => Object.entries(hints).map(([name, { nodes, trust }]) =>
  html("p", { class: "hinted" }, "Hints from ", html("b", {}, name), `: ${count(nodes, "node")}, `,
    labelled ? `trusted ${Math.round(100 * trust)}%.` : "not yet tested by any answer."));

export const advice = (status) => [
  verdict(status.advice),
  status.labelled > 0 && muted(`The model relies on ${status.relies_on}.`),
  hinted(status),
];
