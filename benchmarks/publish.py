"""Measured tables, written into the docs between `<!-- name -->` and `<!-- /name -->`."""

from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def table(header, lines):
    """Markdown."""
    rows = [header, ["---"] * len(header), *lines]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def mean_and_error(values, scale=100, digits=1):
    """The mean of a pandas series ± its standard error, which one value does not have."""
    error = f" ± {scale * values.sem():.{digits}f}" if len(values) > 1 else ""
    return f"{scale * values.mean():.{digits}f}{error}"


def publish(page, blocks):
    text = (DOCS / page).read_text("utf-8")
    for name, block in blocks.items():
        print(f"\n{block}", flush=True)
        start, end = text.index(f"<!-- {name} -->"), text.index(f"<!-- /{name} -->")
        text = f"{text[:start]}<!-- {name} -->\n\n{block}\n\n{text[end:]}"
    (DOCS / page).write_text(text, "utf-8")


def published(page, name):
    """The table in a block, as {first cell: {column: cell}}."""
    block = (DOCS / page).read_text("utf-8").partition(f"<!-- {name} -->")[2].partition("<!-- /")[0]
    lines = [line[1:-1] for line in block.splitlines() if line.startswith("|")]
    header, _, *rows = ([cell.strip() for cell in line.split("|")] for line in lines)
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}
