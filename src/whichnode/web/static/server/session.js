// Who is here, what the server last said of the project, and how the page's parts hear of changes.

// `find` is the id of the class that this person looks for, if any.
export const session = { who: localStorage.getItem("whichnode name"), find: null, project: null };

const events = new EventTarget();

export const announce = (type, detail) => events.dispatchEvent(new CustomEvent(type, { detail }));

export const listen = (type, handle) => events.addEventListener(type, (event) => handle(event.detail));

export const classes = () => session.project.class_list;

/** Replies may overtake each other, so only a later revision counts. */
export function learn(project) {
  const before = session.project;
  if (before && project.revision <= before.revision) return;
  session.project = project;
  if (!before) return;
  if (JSON.stringify(before.class_list) !== JSON.stringify(classes())) announce("classes", before.class_list);
  announce("project");
}
