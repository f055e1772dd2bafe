"""From a user's files, frames, schema or database to a graph, its known labels, and an account of it."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from whichnode.graph import Graph
from whichnode.graph.executors import cluster
from whichnode.io.arrow import is_among
from whichnode.io.building.assembly import Assembly
from whichnode.io.building.earlier import Earlier, Kept
from whichnode.io.building.recipe import Recipe
from whichnode.io.building.summary import Summary
from whichnode.io.files import Location
from whichnode.io.labels import LabelReader
from whichnode.io.schema.checks import check_kinds
from whichnode.io.schema.inference import Inference
from whichnode.io.schema.model import PLAIN_KIND, UNSAVED, Schema
from whichnode.io.schema.options import Options
from whichnode.io.schema.placing import Placing
from whichnode.io.schema.sources import Sources
from whichnode.io.schema.text import anchored, load_schema
from whichnode.notices import notify


@dataclass(frozen=True)
class Dataset:
    """`labels` holds the known ones by id, and `test` the ids of a test split. `schema` is complete."""

    graph: Graph
    labels: dict[Any, Any] = field(default_factory=dict)
    test: list[Any] | None = None
    summary: Summary = field(default_factory=Summary)
    schema: Schema = field(default_factory=Schema)

    @property
    def asked_labels(self) -> dict[Any, Any]:
        """The labels, unless they only came along in an archive of arrays."""
        return self.labels if self.schema.label_column else {}


def read_dataset(
    edges: Any = None,
    nodes: Any = None,
    *,
    features: Any = None,
    schema: Location | Schema | None = None,
    database: str | None = None,
    known: Mapping[Any, Any] | None = None,
    classes: Sequence[str] = (),
    regression: bool = False,
    tags: bool = False,
    earlier: Earlier | None = None,
    **options: Any,
) -> Dataset:
    """Read a graph. Any of the inputs may be left out; with no edges, similar nodes are linked.

    Args:
        edges: An edge table (a path or a frame), a graph's file or a NetworkX graph; or a list of them.
        nodes: A node table, a list of them, or {kind: table}.
        features: An array's file or a matrix, in the nodes' order; or a JSON file or a mapping, by id.
        schema: A schema file. Any files that are given too take the place of its own.
        database: The address of a database, whose foreign keys give the schema unless one is given.
        known: {id: label} from elsewhere. It only serves to find the columns that give labels away.
        classes: Declared classes, which stay apart in the label column even if they differ only in case.
        regression: Whether the labels are quantities, and `tags` whether each is any number of classes.
        earlier: In an update, the graph whose parts stay where no file is given.
        options: See `whichnode.io.schema.options.Options`.
    """
    flags, known = Options(**options), {} if known is None else dict(known)
    given = (schema or Schema()) if schema is None or isinstance(schema, Schema) else load_schema(schema)
    url = database or given.database

    def draft(sources: Sources) -> tuple[Schema, Kept]:
        plan = given.model_copy(update={"database": url}, deep=True)
        return plan, _draft(plan, (edges, nodes, features), flags, sources, earlier)

    with _no_collecting(), _assembling(flags.encoding or given.encoding, url, draft) as (assembly, sources):
        graph = assembly.graph(LabelReader(classes, regression, assembly.schema.unlabelled, tags), known)
    plan = assembly.schema
    plan = anchored(plan.with_paths(lambda name: UNSAVED if name in sources.held else name))
    featurisers = {name: kind.featuriser for name, kind in assembly.kinds.items() if kind.featuriser}
    graph.recipe = Recipe(
        plan.plain(), featurisers, assembly.headings, bool(assembly.labels or known)
    ).arrays()
    labels = dict(zip(graph.ids.at(assembly.labels), assembly.labels.values(), strict=True))
    table, test = assembly.kinds[plan.label].roster.table, None
    if table is not None and "test_mask" in table.names:
        test = graph.ids.at(
            is_among(table.array(table.find("test_mask")), ["true", "True", "1"]).nonzero()[0]
        )
    return Dataset(graph, labels, test, assembly.summary, plan)


def read_graph(edges: Any = None, nodes: Any = None, *, features: Any = None, **options: Any) -> Graph:
    """The graph of `read_dataset`, which takes the same arguments. Each notice is a `Notice` warning."""
    dataset = read_dataset(edges, nodes, features=features, **options)
    for notice in dict.fromkeys(dataset.summary.notices):
        notify(notice)
    return dataset.graph


def _draft(
    schema: Schema, files: tuple[Any, Any, Any], options: Options, sources: Sources, earlier: Earlier | None
) -> Kept:
    """Makes the schema complete, and says which of its entries need not be read."""
    is_new = not schema.entries()
    if is_new and schema.database:
        from whichnode.io.schema.foreign_keys import add_tables

        add_tables(schema, sources.database.outlines(), options, sources.notices)
        options = replace(options, label_kind=None)
    placing = Placing(schema, options, sources)
    placing.place(*files)
    options.apply(schema, placing.tables)
    kept = earlier.kept(schema, placing.tables, placing.featured) if earlier else Kept()
    inference = Inference(schema, sources, placing.tables)
    inference.complete(placing.kinds, kept.headings, kept.ids(schema))
    if is_new and inference.kinds.plain_noun:
        schema.rename_kind(PLAIN_KIND, inference.kinds.plain_noun)
    schema.label = options.label_kind or schema.label or next(iter(schema.kinds()), "")
    check_kinds(schema)
    sources.note_unread([entry for heading, entry in schema.entries().items() if heading in placing.tables])
    return kept


@contextmanager
def _assembling(
    encoding: str | None, url: str | None, draft: Callable[[Sources], tuple[Schema, Kept]]
) -> Iterator[tuple[Assembly, Sources]]:
    if (executor := cluster.get()) is None:
        with Sources(encoding, url) as sources:
            schema, kept = draft(sources)
            yield Assembly(schema, sources, kept), sources
    else:
        from whichnode.io.parted.assembly import assembled
        from whichnode.io.parted.sources import PartedSources

        with PartedSources(executor, encoding, url) as parted:
            yield assembled(parted, draft), parted


@contextmanager
def _no_collecting() -> Iterator[None]:
    """Python would search millions of new rows for cycles again and again, which can double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
