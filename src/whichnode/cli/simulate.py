"""`whichnode simulate`: strategies against known labels."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from whichnode.cli.common import note
from whichnode.cli.reading import Edges, Features, Nodes, given, split, with_reading_options
from whichnode.errors import InputError


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


@with_reading_options
def simulate(
    graphs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[GRAPH]...",
            help="A labelled .npz, GraphML or GEXF file, or cora, citeseer, pubmed, reddit or ogbn-arxiv.",
        ),
    ] = None,
    edges: Edges = None,
    nodes: Nodes = None,
    features: Features = None,
    task: Annotated[
        Literal["classification", "multilabel", "regression"] | None,
        typer.Option(help="Multilabel if labels are tags, and regression if amounts."),
    ] = None,
    strategies: Annotated[
        list[str] | None,
        _option("A,B", "Names, with any options as in geem:sample=20.", "-s", "--strategies", "--strategy"),
    ] = None,
    models: Annotated[
        list[str] | None, _option("A,B", "Each strategy's own by default.", "-m", "--models", "--model")
    ] = None,
    oracles: Annotated[
        list[str], _option("A,B", "exact, noisy, noisy:0.9 or yes-no.", "--oracles", "--oracle")
    ] = ("exact",),  # type: ignore[assignment]
    seeds: Annotated[int, _option("N", "Runs of each combination.")] = 10,
    budget: Annotated[
        str | None, _option("N", "Questions in all: 20c, which is 20 a class, or the members to find.")
    ] = None,
    checkpoints: Annotated[
        list[str] | None, _option("A,B", "Where to score, as in 5c,10c,20c; else each tenth of the budget.")
    ] = None,
    batch: Annotated[int | None, _option("N", "Questions a round: 5, or 15 with 12 classes or more.")] = None,
    start: Annotated[str | None, _option("N", "Random labels to begin with: 2, or 2c for yes-no.")] = None,
    find: Annotated[
        str | None, _option("CLASS", "Count this class's members; adds the strategy find.")
    ] = None,
    baseline: Annotated[str | None, _option("NAME", "The strategy to set the others against.")] = None,
    output: Annotated[
        Path, _option("FOLDER", "For the table, the report and the runs to resume from.", "-o", "--output")
    ] = Path("simulation"),
    jobs: Annotated[int | None, _option("N", "Processes; one a core by default.", "-j", "--jobs")] = None,
    scheduler: Annotated[str | None, _option("ADDRESS", "Run on this Dask scheduler's workers.")] = None,
    downloads: Annotated[Path, _option("FOLDER", "Where benchmarks are kept.")] = Path("~/.cache/whichnode"),
    **reading: Any,
) -> None:
    """Compare strategies and models on graphs whose labels are known.

    Prints a tidy CSV table, and saves it with an HTML report. Run it again to resume.
    """
    from whichnode import simulate as simulation
    from whichnode.io.sheets import write_sheet
    from whichnode.simulate.report import plain_text
    from whichnode.simulate.summary import baseline_among
    from whichnode.simulate.sweep import strategies_for

    names = strategies_for(_split(strategies) or None, find)
    baseline = baseline_among(names, baseline)
    options = given(reading) | {"task": task}
    cases = [simulation.load_case(graph, downloads, **options) for graph in graphs or []]
    if edges or nodes or features or options.keys() & {"schema", "database"}:
        cases.append(simulation.read_case(edges, nodes, features=features, **options))
    if not cases:
        raise InputError("Name a graph: `whichnode simulate cora`, an .npz file, or --edges and --nodes.")
    try:
        table = simulation.sweep(
            cases,
            names,
            _split(models) or None,
            oracles=_split(oracles),
            seeds=seeds,
            budget=budget,
            checkpoints=_split(checkpoints) or None,
            batch=batch,
            start=start,
            find=find,
            folder=output / "runs",
            jobs=jobs,
            scheduler=scheduler,
        )
    except KeyboardInterrupt:
        note("", f"Stopped. Finished runs are kept in {output}; the same command resumes.")
        sys.exit(130)
    sheet = list(table), table.round(6).astype(object).where(table.notna(), None).to_numpy().tolist()
    write_sheet(*sheet, output / "results.csv")
    simulation.write_report(table, output / "report.html", baseline)
    write_sheet(*sheet)
    note(plain_text(table, baseline), f"Saved {output / 'results.csv'} and {output / 'report.html'}.")


def _split(values: list[str] | None) -> list[str]:
    """An option may be repeated, or hold several values between commas."""
    return [part for value in values or [] for part in split(value)]
