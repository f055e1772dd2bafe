// Where the project stands: progress, accuracy, whether to stop, the classes, and the map.

import { complain, dismiss } from "../frame/notices.js";
import { say } from "../server/actions.js";
import { putFirst } from "../server/hand.js";
import { flushed } from "../server/outbox.js";
import { catchUp, inTurn, insist, request } from "../server/requests.js";
import { classes, listen, session } from "../server/session.js";
import { byId, fill, html, refill } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { drawClasses } from "./classes.js";
import { advice, estimate, progress } from "./figures.js";
import { census, searches } from "./finding.js";
import { mapView } from "./map.js";

const AUDIT_MORE = 20;

let status;
let points = [];

const loadFigures = inTurn(async () => {
  await flushed();
  const sought = classes().find(({ id }) => id === session.find);
  const query = new URLSearchParams({ recall: parseInt(byId("recall").value) / 100, ...(sought && { find: sought.name }) });
  const [figures, lists] = await Promise.all([insist(`status?${query}`), insist("review?limit=1"), catchUp()]);
  if (figures.refusal) return complain("status", figures.refusal);
  dismiss("status");
  status = figures;
  refill(byId("progress"), progress(status, lists));
  refill(byId("estimate"), estimate(status));
  refill(byId("advice"), advice(status));
  refill(byId("census"), census(status.by_class));
  refill(byId("searches"), searches(status.finding, auditButton));
  byId("finding").hidden = !byId("searches").children.length;
  drawClasses(status.classes, points);
  loadMap();
});

// Apart from the figures, since the first map takes seconds.
const loadMap = inTurn(async () => {
  const atlas = await insist("map");
  if (atlas.refusal) return complain("status", atlas.refusal);
  points = atlas.points;
  fill(byId("map"), mapView(atlas));
  drawClasses(status.classes, points);
});

/** The button says `busy` while the work lasts, and cannot be pressed twice. */
function offer(button, words, busy, work) {
  button.textContent = words;
  button.addEventListener("click", async () => {
    Object.assign(button, { disabled: true, textContent: busy });
    await flushed();
    await work();
    Object.assign(button, { disabled: false, textContent: words });
  });
  return button;
}

const auditButton = (name) => offer(html("button"), `Audit ${AUDIT_MORE} nodes by score`, "Drawing…", () => auditMore(name));

async function auditMore(find) {
  const { cards, refusal } = await insist("audit", { who: session.who, n: AUDIT_MORE, find });
  if (!cards?.length) return complain("audit", refusal ?? "No node is left to draw for an audit.");
  if (byId("overview").hidden) return; // they come with the next hands, and replace no card in view
  putFirst(cards);
  say(() => `${count(cards.length, "audit node")} drawn at random`);
  location.hash = "#label";
}

/** Fetched here, because a link would save an error page as if it were the file. */
async function download() {
  dismiss("download");
  try {
    const file = URL.createObjectURL(await (await request("predictions.csv")).blob());
    html("a", { href: file, download: "predictions.csv" }).click();
    setTimeout(URL.revokeObjectURL, 60_000, file);
  } catch (error) {
    complain("download", [html("b", {}, "Not downloaded. "), error.message]);
  }
}

offer(byId("audit"), `Audit ${AUDIT_MORE} nodes now`, "Drawing…", auditMore);
offer(byId("download"), "Download predictions", "Preparing…", download);
byId("recall").addEventListener("change", loadFigures);
listen("goal", () => byId("overview").hidden || loadFigures());

export const overview = { show: loadFigures, refresh: loadFigures };
