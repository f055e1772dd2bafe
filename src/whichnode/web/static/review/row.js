// One row of Review. It keeps its place and its height once it is dealt with, here or by someone else.

import { act } from "../server/actions.js";
import { announce, session } from "../server/session.js";
import { fill, html } from "../shared/dom.js";
import { GLANCE, SHIFT, reveal, seen } from "../shared/glance.js";
import { brief, nodeAddress, nodeName } from "../shared/nodes.js";
import { answerChips } from "../ways/index.js";

export class Row {
  #list;
  #data;
  #offered; // what the buttons were drawn for
  #actedAt = 0; // lists from before this revision do not know of the move made here
  #facts = html("span", { class: "facts" });
  #moves = html("span", { class: "moves" });

  constructor(list, data) {
    this.#list = list;
    this.node = data.node;
    this.element = html("li", { "data-node": data.node, tabindex: -1 },
      brief(data), this.#facts, this.#moves, html("a", { class: "button", href: nodeAddress(data.node) }, "Open"));
  }

  update(data) {
    if (data.revision < this.#actedAt) return;
    this.#data = data;
    this.element.classList.remove("settled");
    fill(this.#facts, this.#list.facts(data));
    const moves = this.#list.moves(data);
    const offered = JSON.stringify([data.answers, moves]);
    if (offered === this.#offered) return;
    fill(this.#moves, moves.map((move) => html("button", { onclick: (event) => this.#make(move, event) }, move.text)));
    reveal(this.element, this.#offered ? SHIFT : GLANCE);
    this.#offered = offered;
  }

  /** The row has left its list. `answers` are the node's, if they are known. */
  settle(answers) {
    if (answers) fill(this.#facts, answerChips(answers));
    if (this.#offered) this.#close(this.#list.gone ?? "Settled meanwhile");
  }

  #close(words) {
    if (this.element.contains(document.activeElement)) this.element.focus(); // Tab goes on from here
    this.element.style.minHeight = `${this.element.getBoundingClientRect().height}px`;
    this.element.classList.add("settled");
    fill(this.#moves, html("small", {}, words));
    this.#offered = null;
  }

  async #make({ route, body, words, onUndo, onSaved }, event) {
    if (!seen(this.element, event)) return;
    const { node, revision } = this.#data;
    this.#actedAt = Infinity;
    this.#close("✓ Done");
    const { refusal } = await act(route, { node, seen: revision, ...body }, {
      words: () => [nodeName(node), words()],
      onUndo: () => onUndo?.(node),
    });
    this.#actedAt = session.project.revision;
    if (refusal) this.#close("Changed meanwhile");
    else onSaved?.(node);
    announce("review");
  }
}
