// Building elements. Strings become text nodes, so nothing from a project is ever read as markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const rule of Object.entries(value)) element.style.setProperty(...rule);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fill = (element, ...children) => element.replaceChildren(...present(children));

/** As `fill` with elements, but those that are in place already keep their focus and any press that has begun. */
export function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  for (const [place, child] of children.entries()) {
    if (parent.children[place] !== child) parent.insertBefore(child, parent.children[place] ?? null);
  }
}

/** As `arrange`, where an element that equals the one in its place counts as that one. */
export function refill(parent, ...children) {
  const kept = (child, place) => (child.isEqualNode(parent.children[place] ?? null) ? parent.children[place] : child);
  arrange(parent, present(children).map(kept));
}

export const classNames = (...names) => names.filter(Boolean).join(" ");

export const muted = (...children) => html("p", { class: "muted" }, children);

export const panel = (name, title, ...children) =>
  html("section", { class: `panel ${name}` }, html("h2", {}, title), children);
