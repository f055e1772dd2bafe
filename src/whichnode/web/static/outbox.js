// Answers on their way to the server, in order. Each stays in this browser's storage until it is on the disk.

import { announce, insist, learn, session } from "./session.js";

const waiting = [];
const prefix = () => `whichnode outbox ${session.project.key} `;
let sending = null;
let serial = 0;

export const unsent = () => waiting.map((item) => item.reply);

/** Resolves once nothing is waiting. */
export const flushed = () => sending ?? Promise.resolve();

/** `action` is "answer" or "undo". Every item has a key of its own, so tabs never overwrite each other's. */
export function post(action, reply) {
  const key = `${prefix()}${Date.now()} ${String(serial++).padStart(6, "0")} ${Math.random()}`;
  localStorage.setItem(key, JSON.stringify({ action, reply }));
  enqueue({ key, action, reply });
}

/** Send what an earlier visit could not. */
export function resume() {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(prefix())).sort()) {
    enqueue({ key, ...JSON.parse(localStorage.getItem(key)) });
  }
}

function enqueue(item) {
  waiting.push(item);
  sending ??= send();
  announce("outbox");
}

async function send() {
  while (waiting.length) {
    const { key, action, reply } = waiting[0];
    const outcome = await insist("saving", action, reply).catch((refusal) => ({ refusal }));
    localStorage.removeItem(key);
    waiting.shift();
    if (outcome.project && !waiting.length) learn(outcome.project);
    announce("sent", { action, reply, ...outcome });
    announce("outbox");
  }
  sending = null;
}
