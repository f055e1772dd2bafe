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
