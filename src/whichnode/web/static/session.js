// Who is here, what the server last said of the project, and the way to ask it.

export const token = new URLSearchParams(location.search).get("token");

export const session = Object.assign(new EventTarget(), { who: localStorage.getItem("whichnode name"), project: null });

export const announce = (type, detail) => session.dispatchEvent(new CustomEvent(type, { detail }));

export const listen = (type, handle) => session.addEventListener(type, (event) => handle(event.detail));

/** The server understood the request and said no, so sending it again is of no use. */
export class Refusal extends Error {}

export async function request(path, body) {
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(120_000),
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const reply = await response.json().catch(() => null);
  if (!response.ok || !reply) {
    const reason = typeof reply?.detail === "string" ? reply.detail : `The server failed (${response.status}).`;
    throw [400, 413, 422].includes(response.status) ? new Refusal(reason) : new Error(reason);
  }
  return reply;
}

/** As `request`, but it reports any trouble under `topic` and tries again until it gets through. */
export async function insist(topic, path, body) {
  for (let pause = 250; ; pause = Math.min(2 * pause, 2000)) {
    try {
      const reply = await request(path, body);
      announce("trouble", { topic });
      return reply;
    } catch (error) {
      announce("trouble", { topic, reason: !(error instanceof Refusal) && error.message });
      if (error instanceof Refusal) throw error;
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }
}

/** Classes keep their places for as long as the page is open, so no key changes its meaning under a finger. */
export function learn(project) {
  const known = session.project?.classes ?? [];
  const classes = [...known, ...project.classes.filter((name) => !known.includes(name))];
  session.project = { ...project, classes, current: new Set(project.classes) };
  announce("project");
}
