"""A kind of node, such as papers or authors, with all that is known of each one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from whichnode.arrays import Matrix
from whichnode.errors import InputError
from whichnode.graph.ids import Ids

WORDS, SENTENCES = "words", "sentences"  # the groups of features that text gives


class Features(NamedTuple):
    """Float32 rows without gaps, dense or CSR. `scaled` columns are weighed against each other already."""

    matrix: Matrix
    scaled: bool = False


@dataclass(frozen=True, eq=False)
class Kind:
    """Each kind has its own ids.

    Attributes:
        features: Groups that are alike within, such as "numbers" and "words". The default model weighs each.
        columns: Text for people to read while they label, as {name: one string a node}. No model sees it.
    """

    name: str
    ids: Ids
    features: Mapping[str, Features] = field(default_factory=dict)
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        sizes = {name: len(column) for name, column in self.columns.items()}
        for name, size in (
            sizes | {name: rows for name, (rows, _) in shapes_of(self.features).items()}
        ).items():
            if size != len(self):
                raise InputError(f"Column {name!r} has {size:,} values for {len(self):,} nodes.")

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def n_features(self) -> int:
        return sum(width for _, width in shapes_of(self.features).values())


def shapes_of(groups: Mapping[str, Features]) -> dict[str, tuple[int, int]]:
    """Groups that are put together only when they are read know their own."""
    return getattr(groups, "shapes", None) or {name: each.matrix.shape for name, each in groups.items()}
