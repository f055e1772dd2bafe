"""Something to try whichnode on: demo and example."""

from pathlib import Path
from typing import Annotated

import typer

from whichnode.cli.common import note
from whichnode.errors import InputError
from whichnode.io.table import counted


def demo(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="Where to save the learning curve.")
    ] = Path("whichnode-demo.png"),
    serve: Annotated[bool, typer.Option("--serve", help="Label the digits yourself, on the page.")] = False,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="The page's port.")] = None,
) -> None:
    """Run the whole job on handwritten digits, beside random picks."""
    if serve:
        from whichnode.cli.serve import serve_digits

        serve_digits(port)
        return
    from whichnode.examples.demo import draw, learning_curves
    from whichnode.examples.digits import load_digits

    if output.suffix.lower() not in (".png", ".svg", ".pdf", ".jpg"):
        raise InputError(
            f"The learning curve is a picture, so {output} must end in .png, .svg, .pdf or .jpg."
        )
    digits = load_digits()
    print(f"{digits.graph.n_nodes:,} handwritten digits, each linked to those most like it.")
    print("Starting from no labels: ask for a batch, tell the true digits, predict the rest, and again.\n")
    curves = learning_curves(digits)
    means = {name: runs.mean(axis=0) for name, runs in curves.accuracy.items()}
    print("labels", *means, sep="   ")
    for round, labels in enumerate(curves.labels):
        print(f"{labels:>6}", *(f"{mean[round]:>{len(name)}.1%}" for name, mean in means.items()), sep="   ")
    print(f"\nAccuracy on the images left unlabelled: the same model in both, mean of {curves.seeds} runs.")
    draw(curves, output)
    print(f"The learning curve is in {output}.")


def example(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where the example's files go.")],
    answer: Annotated[
        Path | None,
        typer.Option(metavar="SHEET", help="Stand in for a labeller: fill this sheet from FOLDER/truth.csv."),
    ] = None,
    relational: Annotated[
        bool, typer.Option("--relational", help="Write several tables and their schema.")
    ] = False,
) -> None:
    """Write a small generated shop catalogue to practise on."""
    from whichnode.examples import catalogue, market

    if answer:
        note(f"Filled in {counted(catalogue.fill_in(answer, folder), 'label')} in {answer}.")
        return
    if relational:
        catalogue.write_files(folder, market.files())
        note(
            f"Wrote a generated shop to {folder}: products, purchases and views, their schema in graph.toml, "
            "and the products' departments in truth.csv. Next: whichnode init market --schema "
            f"{folder / 'graph.toml'}"
        )
        return
    made = catalogue.write(folder)
    note(
        f"Wrote a generated catalogue to {folder}: {len(made.nodes):,} products in nodes.csv, "
        f"{len(made.edges):,} pairs bought together in edges.csv, and their departments in truth.csv."
    )
