"""What the tests of the readers look at."""

import scipy.sparse as sp


def links(graph):
    """{(id, id): weight}, each pair once and in order."""
    entries = sp.triu(graph.adjacency, format="coo")
    ends = zip(graph.ids.at(entries.row), graph.ids.at(entries.col), strict=True)
    return {tuple(sorted(pair)): weight for pair, weight in zip(ends, entries.data.tolist(), strict=True)}


def dense(graph):
    return graph.features.toarray() if sp.issparse(graph.features) else graph.features


def roles(dataset):
    """{column: role} of the node table."""
    nodes = next(each for source, each in dataset.summary.roles.items() if source.startswith("Nodes"))
    return {name: role for role, names in nodes.items() for name in names}
