"""Which sentence encoder reads a table's text. The schema records it, so that it never changes unasked."""

import os

from whichnode.errors import InputError
from whichnode.graph.kinds import SENTENCES, WORDS
from whichnode.io.columns.encoders import Values, Words
from whichnode.io.columns.featuriser import Featuriser
from whichnode.io.columns.sentences import BUDGET, Memory, Sentences
from whichnode.io.columns.text_models import Unavailable, full_name
from whichnode.io.schema.model import NONE, Schema


def add_sentences(
    featuriser: Featuriser, values: Values, schema: Schema, earlier: Featuriser | None, notices: list[str]
) -> None:
    """If it has words. `earlier` read the same kind before an update, and remembers the texts that it saw."""
    if not isinstance(words := featuriser.encoders.get(WORDS), Words) or not words.terms:
        return
    is_chosen = bool(schema.text_model)
    schema.text_model = model = full_name(
        schema.text_model or os.environ.get("WHICHNODE_TEXT_MODEL") or "default"
    )
    if model == NONE:
        return
    before = earlier.sentences if earlier else None
    memory = before.memory if before and before.memory.model == model else Memory.blank(model)
    texts = {name: values[name] for name in words.columns}
    try:
        sentences = Sentences.fit(texts, words, memory, schema.text_budget or BUDGET)
    except Unavailable as error:
        if is_chosen:
            raise InputError(
                f"{error}. Check its name and the connection, or pass --text-model none to count words alone."
            ) from error
        schema.text_model = NONE
        notices.append(
            f"{error}, so text is read as words alone, which takes more labels. With a connection, "
            "--text-model default adds it."
        )
        return
    featuriser.encoders[SENTENCES] = sentences
    if sentences.estimate:
        notices.append(
            "There is much text, so the text model read a sample and the rest was estimated from its words. "
            "A larger --text-budget is slower and better."
        )
