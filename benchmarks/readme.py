"""The README's figures and measured limits, from the tables that other benchmarks wrote into docs/."""

from benchmarks.publish import publish, published, table


def main():
    headline, others = (published("accuracy.md", name) for name in ("headline", "others"))
    mean, lead, reached = (
        headline.pop(f"**{row}**") for row in ("Mean", "Median lead", "Reaches the peer on")
    )
    saving = published("accuracy.md", "savings")["**Median**"]["Saving"]
    step, setup = (
        published("performance.md", "rounds")["pubmed"],
        published("performance.md", "setup")["ogbn_arxiv"],
    )
    large = published("performance.md", "growth")["As large as ogbn-products"]
    lines = [
        [
            "Mean accuracy at 20 labels a class",
            f"{mean['20c']}%",
            f"{mean['Best peer, 20c']}%, the best of each graph",
        ],
        ["The median lead", f"{lead['20c']} points; level or ahead on {reached['20c']} graphs", ""],
        ["With half those labels", f"{mean['10c']}%; level or ahead on {reached['10c']} graphs", ""],
        ["Labels to match the best peer", f"{saving} fewer, at the median", ""],
        ["A round on PubMed", step["Default"], step["Peer"]],
        [
            "The first batch on ogbn-arxiv",
            setup["Default"],
            "GraphLearning, " + setup["GraphLearning's eigenpairs"],
        ],
        [
            "2.4 million nodes, 62 million edges",
            f"{large['First batch']} once, then {large['A round']} a round",
            "",
        ],
    ]
    leads = {name: _lead(row["Accuracy"], row["Peer's accuracy"]) for name, row in others.items()}
    leads |= {name: _lead(row["20c"], row["Best peer, 20c"]) for name, row in headline.items()}
    behind = ", ".join(
        f"{name} ({-leads[name]:.1f})" for name in sorted(leads, key=leads.get) if leads[name] < 0
    )
    limits = f"Graphs where it is behind the best peer at 20 labels a class, in points: {behind or 'none'}."
    publish("../README.md", {"figures": table(["", "whichnode", "Peer"], lines), "behind": limits})


def _lead(own, peer):
    return float(own.split()[0]) - float(peer.split()[0])
