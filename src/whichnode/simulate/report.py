"""A sweep's table as one HTML file that needs nothing else."""

import math
from html import escape
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import pandas as pd

from whichnode.markup import Html
from whichnode.report.document import stylesheet, write_document
from whichnode.report.plots import svg
from whichnode.simulate.curves import SCORES, SHARES, Style, draw, styles
from whichnode.simulate.summary import HEADLINES, METHOD, SETTING, baseline_among, headline, summarise

MOST_BANDS = 6  # beyond that, a band shows only while its row is pointed at


def write_report(table: Any, path: str | Path, baseline: str | None = None) -> None:
    """Learning curves and final scores for each graph and oracle. See `summarise` for the baseline."""
    baseline = baseline_among(list(table["strategy"].unique()), baseline)
    summary = summarise(table, baseline)
    methods = list(table[METHOD].drop_duplicates().itertuples(index=False, name=None))
    style = styles(methods, [method for method in methods if method[0] == baseline])
    by_setting = dict(list(summary.groupby(SETTING, sort=False)))
    sections = [
        _section(graph, oracle, rows, by_setting[graph, oracle], style)
        for (graph, oracle), rows in table.groupby(SETTING, sort=False)
    ]
    counts = {"graphs": "graph", "strategies": "strategy", "models": "model", "seeds": "seed"}
    page = Template(files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        counts=" · ".join(
            f"{(count := table[one].nunique())} {one if count == 1 else many}" for many, one in counts.items()
        ),
        sections="\n".join(sections),
        baseline=escape(baseline),
        version=version("whichnode"),
    )
    highlights = "\n".join(
        f'section:has(.m{at}:hover) [id$="-m{at}"] {{ opacity: 1 !important; }}' for at in range(len(style))
    )
    write_document(path, "whichnode simulation", stylesheet("simulation") + highlights, Html(page))


def plain_text(table: Any, baseline: str | None = None) -> str:
    """The report's tables, for a terminal."""
    return "".join(
        f"\n{graph}, {oracle} answers\n{pd.DataFrame(_readable(lines)).to_string(index=False)}\n"
        for (graph, oracle), lines in summarise(table, baseline).groupby(SETTING, sort=False)
    )


def _readable(summary: Any) -> list[dict[str, str]]:
    """The summary of one graph and oracle as {heading: text}, one a method."""
    score = headline(summary)
    shown = score, HEADLINES[score]
    return [
        {"Strategy": line["strategy"], "Model": line["model"]}
        | {"Questions": f"{line['questions']:,.0f}", "Labels": f"{line['labels']:,.0f}"}
        | {
            SCORES[name]: _figure(line[name], line[f"{name}_interval"], name)
            for name in shown
            if name in line
        }
        | _comparison(line, score)
        | {"Round": duration(line["seconds"])}
        for line in summary.to_dict("records")
    ]


def duration(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"


def _figure(mean: float, half: float, score: str, sign: str = "") -> str:
    scale, form = (100, ".1f") if score in SHARES else (1, ".3f" if abs(mean) < 100 else ",.0f")
    return f"{mean * scale:{sign}{form}}" + ("" if math.isnan(half) else f" ± {half * scale:{form}}")


def _comparison(line: dict[str, Any], score: str) -> dict[str, str]:
    if not isinstance(line.get("baseline"), str):
        return {}
    if line["baseline"] == f"{line['strategy']} + {line['model']}":
        return {"Gain": "baseline", "To match": ""}
    needed = "not reached" if math.isnan(line["to_match"]) else f"{math.ceil(line['to_match']):,}"
    return {"Gain": _figure(line["gain"], line["gain_interval"], score, "+"), "To match": needed}


def _section(graph: str, oracle: str, rows: Any, summary: Any, style: dict[Any, Style]) -> str:
    score, lines = headline(rows), _readable(summary)
    shown = [name for name, title in SCORES.items() if title in lines[0]]
    plots = "".join(
        f"<figure><figcaption>{SCORES[name]}</figcaption>{_svg(rows, name, style)}</figure>" for name in shown
    )
    body = []
    for line, facts in zip(lines, summary.to_dict("records"), strict=True):
        method = line["Strategy"], line["Model"]
        swatch = '<i style="border-color: {}; border-top-style: {}"></i>'.format(*style[method])
        clear = abs(facts.get("gain", 0)) > facts.get("gain_interval", 0)
        marks = {"Gain": ' class="up"' if facts["gain"] > 0 else ' class="down"'} if clear else {}
        cells = "".join(
            f"<td{marks.get(heading, '')}>{swatch * (heading == 'Strategy')}"
            f"{escape(text).replace(' ± ', ' <small>± ') + '</small>' * text.count(' ± ')}</td>"
            for heading, text in line.items()
        )
        body.append(f'<tr class="m{list(style).index(method)}">{cells}</tr>')
    head = "".join(f"<th>{heading}</th>" for heading in lines[0])
    return (
        f'<section class="{"crowded" * (len(lines) > MOST_BANDS)}">'
        f"<h2>{escape(graph)} <span>{escape(oracle)} answers</span></h2>"
        f"<p>{escape(_verdict(summary.iloc[0], lines[0], score))}</p>"
        f'<div class="plots">{plots}</div>'
        f'<div class="scroll"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{''.join(body)}</tbody></table></div></section>"
    )


def _verdict(best: Any, line: dict[str, str], score: str) -> str:
    reached = (
        f"{best[score]:.1%} {SCORES[score].lower()}" if score in SHARES else f"an R² of {best[score]:.3f}"
    )
    opening = (
        f"{best['strategy']} with {best['model']} leads, at {reached} after {line['Questions']} questions."
    )
    if not line.get("To match"):
        return opening
    if not best["gain"] > best["gain_interval"]:
        return f"{opening} These seeds do not tell it apart from {best['baseline']}."
    return f"{opening} It needs {line['To match']} to match {best['baseline']}."


def _svg(rows: Any, score: str, style: dict[Any, Style]) -> str:
    return svg(lambda axes: draw(axes, rows, score, style), f"{SCORES[score]} against questions asked")
