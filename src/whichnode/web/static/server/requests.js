// Asking the server, and keeping up with the project.

import { announce, learn } from "./session.js";

const POLL = 2000;
const PATIENCE = 4000; // for requests that a working server answers at once
const TIMEOUT = 120_000;
const REFUSED = [400, 409, 413, 422];

const token = new URLSearchParams(location.search).get("token");

const sleep = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** The server understood the request and said no, so sending it again is of no use. */
class Refusal extends Error {}

/** The response if it is a success. A `body` makes it a POST. */
export async function request(path, body, signal) {
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  const reason = typeof reply.detail === "string" ? reply.detail : `The server failed (${response.status}).`;
  throw REFUSED.includes(response.status) ? new Refusal(reason, { cause: reply }) : new Error(reason);
}

/** The reply, with `refusal` set if the server said no. Other trouble is announced, and it tries again. */
export async function insist(path, body, { quick = false } = {}) {
  const trouble = (reason) => announce("trouble", { route: path.split("?")[0], reason });
  for (let pause = 250; ; pause = Math.min(2 * pause, POLL)) {
    const alarm = quick && setTimeout(trouble, PATIENCE, "The server is not answering.");
    const reply = await request(path, body, AbortSignal.timeout(TIMEOUT))
      .then((response) => response.json())
      .catch((error) => (error instanceof Refusal ? { ...error.cause, refusal: error.message } : error));
    clearTimeout(alarm);
    if (!(reply instanceof Error)) {
      trouble(null);
      if (reply.project) learn(reply.project);
      return reply;
    }
    trouble(reply.message);
    await sleep(pause);
  }
}

export const fetchCard = (node, whole = false) => insist(`card?${new URLSearchParams({ node, whole })}`);

export async function catchUp() {
  const project = await insist("project", undefined, { quick: true });
  if (!project.refusal) learn(project);
}

export async function follow() {
  while (true) {
    await sleep(POLL);
    if (!document.hidden) await catchUp();
  }
}

/** Wraps work so that it runs one at a time. Calls that come meanwhile make it run once more. */
export function inTurn(work) {
  let [running, wanted] = [false, false];
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
