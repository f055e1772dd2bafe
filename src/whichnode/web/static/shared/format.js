// Numbers and texts as people read them.

export const count = (n, noun) => `${n.toLocaleString("en")}${noun ? ` ${noun}${n === 1 ? "" : "s"}` : ""}`;

export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share > 0.99 && share < 1 ? "99%" : `${Math.round(100 * share)}%`;
}

/** By default, every digit that someone can have typed. */
export function number(value, digits = 15) {
  const size = Math.abs(value);
  const notation = size >= 1e15 || (size > 0 && size < 1e-6) ? "scientific" : "standard";
  return value.toLocaleString("en", { maximumSignificantDigits: digits, notation });
}

export function shortened(text, limit) {
  const letters = [...text];
  return letters.length > limit ? `${letters.slice(0, limit - 1).join("").trimEnd()}…` : text;
}

/** A text's words, each with the spaces and signs that follow it. */
const words = (text) => text.split(/(?<=[^\p{L}\p{N}])(?=[\p{L}\p{N}])/u);

/** The whole words that all the names start with. */
export function commonStart([first = "", ...others]) {
  let start = "";
  for (const word of words(first).slice(0, -1)) {
    if (!others.length || !others.every((other) => other.startsWith(start + word))) break;
    start += word;
  }
  return start;
}

/** A name cut to `limit` letters in a way that tells it from the `others`, or whole if no cut does. */
export function abbreviated(name, others, limit) {
  if ([...name].length <= limit) return name;
  const from = (text, start) => shortened((start ? "…" : "") + words(text).slice(start).join(""), limit);
  const own = words(name);
  const shared = (start) => others.some((other) => other.startsWith(own.slice(0, start + 1).join("")));
  const starts = [0, ...own.keys()].filter((start) => start === 0 || !shared(start));
  const start = starts.find((start) => others.every((other) => from(other, start) !== from(name, start)));
  return start === undefined ? name : from(name, start);
}
