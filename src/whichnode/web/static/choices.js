// The classes as buttons: which key gives which, and which of them a typed text finds.

import { html } from "./dom.js";
import { swatch } from "./format.js";
import { session } from "./session.js";

const KEYS = [..."1234567890qwertyiopadfghjklzxc"]; // without s and u, which skip and undo

const folded = (text) => text.normalize("NFKD").replace(/[\p{M}\s]/gu, "").toLowerCase();

const same = (a, b) => a.replace(/\s/g, "").toLowerCase() === b.replace(/\s/g, "").toLowerCase();

const inUse = () => session.project.classes.filter((name) => session.project.current.has(name));

/** With numbers to give or too many classes for a key each, all typing goes to the box. */
export const typingOnly = () => session.project.regression || inUse().length > KEYS.length;

/** {key: class}. A class that is itself a key, such as a digit, has that key. */
export function keyMap() {
  if (typingOnly()) return new Map();
  const keys = new Map();
  for (const name of session.project.classes) {
    keys.set([name.toLowerCase(), ...KEYS].find((key) => KEYS.includes(key) && !keys.has(key)), name);
  }
  return new Map([...keys].filter(([key, name]) => key && session.project.current.has(name)));
}

/** The classes that hold the text, closest first, and then the text itself as a new class. */
export function matches(typed) {
  const text = typed.trim();
  if (session.project.regression) return [];
  if (!text) return inUse().map((label) => ({ label }));
  const rank = (name) => (same(name, text) ? -1 : folded(name).indexOf(folded(text)));
  const found = inUse().filter((name) => folded(name).includes(folded(text))).sort((a, b) => rank(a) - rank(b));
  const known = found.map((label) => ({ label }));
  return found.some((name) => same(name, text)) ? known : [...known, { label: text, fresh: true }];
}

export function choiceButtons(options, { selected, suggested, choose }) {
  const keyOf = new Map([...keyMap()].map(([key, name]) => [name, key]));
  return options.map(({ label, fresh }, place) => {
    const kind = ["choice", place === selected && "selected", label === suggested && "suggested"];
    return html("button", { class: kind.filter(Boolean).join(" "), "data-label": label, onclick: () => choose(label) },
      place === selected ? html("kbd", {}, "↵") : selected < 0 && keyOf.has(label) && html("kbd", {}, keyOf.get(label)),
      fresh ? "Add the class" : swatch(label),
      html("bdi", {}, fresh ? `“${label}”` : label),
      label === suggested && selected < 0 && html("small", { title: "Suggested: Enter accepts it" }, "↵"));
  });
}

/** A number as people type it, with a point or a decimal comma. "1,234" could be either, and is refused. */
export function parseQuantity(typed) {
  const text = typed.replace(/\s/g, "").replace("−", "-");
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) return null;
  const plain = /^[-+]?\d{1,3}(,\d{3})+(\.\d*)?$/.test(text) && !/^[-+]?0/.test(text) ? text.replaceAll(",", "") : text.replace(",", ".");
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : null;
}
