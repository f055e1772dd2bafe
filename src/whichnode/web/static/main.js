// Starts the page, and shows the view that the address names.

import { startGoal } from "./frame/goal.js";
import { startFrame } from "./frame/header.js";
import "./frame/notices.js";
import { hideReceipt } from "./frame/receipt.js";
import { labelling } from "./label/view.js";
import { overview } from "./overview/view.js";
import { review } from "./review/view.js";
import { search } from "./search.js";
import { resume } from "./server/outbox.js";
import { catchUp, follow } from "./server/requests.js";
import { listen } from "./server/session.js";
import { byId } from "./shared/dom.js";

// A view has `show({ node, back, returning })`, and `refresh()` for when the project has changed.
const VIEWS = { label: labelling, overview, review, search };

let shown = "label";
let back = { view: "label", scroll: 0 }; // where a second look at a node leads back to
let secondLook = false;

function route() {
  const [name, id] = location.hash.slice(1).split("/");
  const node = name === "node" && id ? decodeURIComponent(id) : undefined;
  const view = Object.hasOwn(VIEWS, name) ? name : "label";
  const returning = secondLook && node === undefined && view === back.view;
  if (node === undefined && !returning) back = { view, scroll: 0 };
  else if (!secondLook) back.scroll = scrollY;
  secondLook = node !== undefined;
  shown = view;

  for (const each of Object.keys(VIEWS)) byId(each).hidden = each !== view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${back.view}` ? "page" : null;
  if (!returning || view === "label") hideReceipt();
  scrollTo(0, returning ? back.scroll : 0);
  VIEWS[view].show({ node, back: `#${back.view}`, returning });
}

history.scrollRestoration = "manual";
await catchUp();
resume();
startGoal();
addEventListener("hashchange", route);
listen("project", () => VIEWS[shown].refresh());
route();
startFrame();
follow();
