// Changes on their way to the server, in order. Each stays in this browser's storage until it is on the disk.

import { insist } from "./requests.js";
import { announce, session } from "./session.js";

const waiting = [];
let sending = null;
let serial = 0;

const prefix = () => `whichnode outbox ${session.project.key} `;

export const unsent = () => waiting.map((item) => item.body);

/** Resolves once nothing is waiting. */
export const flushed = () => sending ?? Promise.resolve();

/** Returns the action's id, which makes it count once whichever tabs send it, and a promise of the reply. */
export function post(route, body) {
  const id = `${Date.now()} ${String(serial++).padStart(6, "0")} ${Math.random()}`;
  localStorage.setItem(prefix() + id, JSON.stringify({ action: route, reply: body }));
  return { id, outcome: enqueue(id, route, body) };
}

/** Send what another tab or an earlier visit could not. */
export function resume() {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(prefix())).sort()) {
    const { action: route, reply: body } = JSON.parse(localStorage.getItem(key));
    enqueue(key.slice(prefix().length), route, body);
  }
}

function enqueue(id, route, body) {
  return new Promise((resolve) => {
    waiting.push({ id, route, body, resolve });
    sending ??= send();
    announce("outbox");
  });
}

async function send() {
  while (waiting.length) {
    const { id, route, body, resolve } = waiting[0];
    const outcome = await insist(route, { ...body, action: id }, { quick: true });
    localStorage.removeItem(prefix() + id);
    waiting.shift();
    resolve(outcome);
    announce("sent", { route, body, ...outcome });
  }
  sending = null;
}
