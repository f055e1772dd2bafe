// What this person does, in any view: each action is sent, put into words, and can be taken back.

import { html } from "../shared/dom.js";
import { post } from "./outbox.js";
import { announce, listen, session } from "./session.js";

const RECENT = 100;

let undoable = []; // latest last
let latest; // the action that was last spoken of
const own = new Map(); // by node: the ids of this page's actions, which never make its next one stale

/** `words` is a function, since they are drawn in more than one place. */
export const say = (words, failed = false) => announce("said", { words, failed });

const warn = (words) => say(() => html("strong", {}, words));

export const sayFailed = (words) => say(() => html("strong", {}, words()), true);

export const canUndo = () => undoable.length > 0;

function send(route, body) {
  const after = own.get(body.node) ?? [];
  latest = post(route, { who: session.who, after, ...body });
  own.set(body.node, [...after, latest.id].slice(-RECENT));
  return latest;
}

/** `body.seen` is the revision of what the person acted on. Resolves to the server's reply. */
export async function act(route, body, { words, onUndo }) {
  const action = Object.assign(send(route, body), { node: body.node, words, onUndo });
  undoable.push(action);
  say(words);
  const outcome = await action.outcome;
  const { refusal, warnings, conflicts } = outcome;
  if (refusal) {
    undoable = undoable.filter((other) => other !== action);
    if (latest === action) sayFailed(() => ["Not saved: ", words()]);
  } else if (warnings?.length) {
    warn(warnings[0]);
  } else if (conflicts?.length) {
    warn(`${body.node} has another answer too. Both stand, as a conflict under Review.`);
  }
  return outcome;
}

export async function undo() {
  if (!canUndo()) return say(() => "Nothing to undo here. Older answers are under Review.");
  const { id, node, words, onUndo } = undoable.pop();
  const undoing = send("undo", { target: id, node });
  onUndo?.();
  say(() => ["Taking back: ", words()]);
  const { refusal, undone } = await undoing.outcome;
  if (latest !== undoing) return;
  if (refusal) sayFailed(() => ["Not taken back: ", words()]);
  else if (undone === false) warn("Nothing to take back: that changed nothing, or was undone already.");
  else say(() => ["Took back: ", words()]);
}

listen("person", () => (undoable = []));
