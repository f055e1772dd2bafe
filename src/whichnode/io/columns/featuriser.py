"""From the rows of one kind's table to its groups of features, the same way for every row that ever comes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.fitted import storable
from whichnode.graph import Features
from whichnode.graph.kinds import SENTENCES, WORDS
from whichnode.graph.leaks import Part
from whichnode.io.columns.encoders import Encoder, Indicators, Measures, Values, Vector, Wide, Words
from whichnode.io.columns.reading import (
    CATEGORIES,
    DATES,
    NUMBERS,
    TEXT,
    VECTORS,
    Reading,
    Style,
    read_column,
)
from whichnode.io.columns.sentences import Sentences
from whichnode.io.table import Table, counted, listed


@storable
@dataclass(frozen=True)
class Featuriser:
    """`styles` has the columns that it needs, and `encoders` gives the groups of features their names.

    Attributes:
        matrices: The encoders of the kind's feature files, in their order.
        kept: For a group that lost columns to a later search for leaks, the numbers of those that stay.
    """

    styles: dict[str, Style]
    encoders: dict[str, Encoder]
    matrices: dict[str, Vector] = field(default_factory=dict)
    kept: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def fit(cls, readings: Mapping[str, Reading], stays: Mapping[str, Array]) -> Self:
        """`stays` says which of a vector's numbers may be used, if not all."""

        def of(*kinds: str) -> Values:
            return {name: values for name, (style, values) in readings.items() if style.kind in kinds}

        encoders: dict[str, Encoder] = {"matrix": (wide := Wide.fit(of(NUMBERS, DATES)))}
        in_matrix = set(wide.columns)
        if numbers := {name: values for name, values in of(NUMBERS, DATES).items() if name not in in_matrix}:
            encoders["numbers"] = Measures.fit(numbers)
        encoders["categories"] = Indicators.fit(of(CATEGORIES))
        encoders |= {WORDS: Words.fit(of(TEXT))} if of(TEXT) else {}
        for name, part in of(VECTORS).items():
            encoders[f"{name} (vector)" if name in (*encoders, SENTENCES, "features") else name] = Vector.fit(
                name, part, stays.get(name)
            )
        encoders = {group: encoder for group, encoder in encoders.items() if encoder.columns}
        return cls(
            {name: readings[name].style for each in encoders.values() for name in each.columns}, encoders
        )

    def __call__(self, table: Table, matrices: Sequence[Part] = ()) -> dict[str, Features]:
        """For new rows, and those of their feature files.

        Categories and words that are new count for nothing.
        """
        if lacking := [name for name in self.styles if name not in table.names]:
            raise InputError(
                f"{table.name} lacks {listed(lacking)}. Add each such column, even if it is empty."
            )
        if len(matrices) != len(self.matrices):
            raise InputError(
                f"These nodes were read with {counted(len(self.matrices), 'feature file')}. Give as many."
            )
        values = {
            name: read_column(table, table.find(name), style).values for name, style in self.styles.items()
        }
        groups = self.encoded(values)
        for (name, encoder), part in zip(self.matrices.items(), matrices, strict=True):
            groups[name] = encoder({name: part})
        for name, stays in self.kept.items():
            groups[name] = groups[name]._replace(matrix=groups[name].matrix[:, stays])
        return {name: group for name, group in groups.items() if group.matrix.shape[1]}

    @property
    def sentences(self) -> Sentences | None:
        return found if isinstance(found := self.encoders.get(SENTENCES), Sentences) else None

    def drop(self, kept: Mapping[str, Array]) -> None:
        """From now on leave out these groups' columns that are not `kept`, besides any dropped before."""
        for name, stays in kept.items():
            self.kept[name] = self.kept.get(name, np.arange(len(stays)))[stays]

    def encoded(self, values: Values) -> dict[str, Features]:
        return {name: encoder(values) for name, encoder in self.encoders.items()}
