// Whether everything is saved, and what went wrong if not. Notices float, so that nothing moves under them.

import { unsent } from "../server/outbox.js";
import { listen } from "../server/session.js";
import { byId, html } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { nodeAddress } from "../shared/nodes.js";
import { answerChips } from "../ways/index.js";

const STATES = { saved: "✓ Saved", saving: "Saving…", unsaved: "✕ Not saved" };

const troubles = new Map(); // by route: why its request has to be tried again
const refusals = new Map(); // by subject: a notice that stays until it is closed or made good

function draw() {
  const waiting = unsent().length;
  const [reason] = troubles.values();
  const kept = waiting ? ` ${count(waiting, "change")} ${waiting > 1 ? "are" : "is"} kept in this browser, to be sent again.` : "";
  byId("trouble").hidden = !reason;
  byId("trouble").textContent = reason ? `${reason}${kept} Still trying…` : "";

  let state = waiting ? "saving" : "saved";
  if ((waiting && reason) || byId("refusals").querySelector(".lost")) state = "unsaved";
  byId("saving").className = state;
  byId("saving").textContent = STATES[state];
}

export function dismiss(subject) {
  refusals.get(subject)?.remove();
  refusals.delete(subject);
  draw();
}

export function complain(subject, words, kind = "") {
  dismiss(subject);
  const close = html("button", { class: "quiet", "aria-label": "Close", onclick: () => dismiss(subject) }, "✕");
  refusals.set(subject, html("div", { class: `notice refusal ${kind}`, role: "alert" }, html("p", {}, words), close));
  byId("refusals").append(refusals.get(subject));
  draw();
}

function report({ route, body, refusal, card }) {
  const subject = body.node === undefined ? "classes" : `node ${body.node}`;
  if (!refusal) return dismiss(subject);
  complain(subject, [
    html("b", {}, route === "undo" ? "Not taken back. " : "Not saved. "),
    `${refusal} `,
    card?.answers.length > 0 && ["It stands as ", answerChips(card.answers), " "],
    body.node !== undefined && html("a", { href: nodeAddress(body.node), onclick: () => dismiss(subject) }, `Open ${body.node}`),
  ], "lost");
}

listen("trouble", ({ route, reason }) => {
  if (reason) troubles.set(route, reason);
  else troubles.delete(route);
  draw();
});
listen("sent", report);
listen("outbox", draw);
addEventListener("beforeunload", (event) => unsent().length && event.preventDefault());
draw();
