"""Whether a schema's kinds hang together. A kind needs no table, so a typo could quietly make a new one."""

from difflib import get_close_matches

from whichnode.errors import InputError
from whichnode.io.schema.model import Schema, reached_from
from whichnode.io.table import listed


def check_kinds(schema: Schema) -> None:
    if not (kinds := schema.kinds()):
        raise InputError("There is nothing to read. Give an edge file, a node file, a schema or a database.")
    if schema.label not in kinds:
        raise InputError(f"There is no kind {schema.label!r} to label. Choose from {listed(kinds)}.")
    for kind, entry in schema.nodes.items():
        if entry.label and kind != schema.label:
            raise InputError(
                f"The label column {entry.label!r} is of the kind {kind!r}, and {schema.label!r} gets the "
                "labels. Change one of the two."
            )
    reached = reached_from(schema.label, [joined for _, joined in schema.joins()])
    for heading, joined in schema.joins():
        for kind in {*joined} - schema.nodes.keys():
            _check_spelling(kind, heading, schema)
        if not reached & {*joined}:
            raise InputError(
                f"Nothing links the kinds of [{heading}], {listed(sorted({*joined}))}, to {schema.label!r}, "
                "which gets the labels. Check that their ids match, and name the kinds with --kinds or in "
                "the schema."
            )


def _check_spelling(kind: str, heading: str, schema: Schema) -> None:
    spellings = {each.casefold(): each for each in schema.nodes}
    if close := get_close_matches(kind.casefold(), spellings, 1, 0.85):
        raise InputError(
            f"[{heading}] names the kind {kind!r}, which has no table. Is it {spellings[close[0]]!r}? If it "
            f"is a kind of its own, add the line [nodes.{kind}] to the schema."
        )
