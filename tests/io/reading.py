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


def edges(graph):
    """{relation: its edges as sorted (source id, target id)}. A plain graph's one relation is called ""."""
    if graph.is_plain:
        return {"": sorted(links(graph))}
    return {each.name: sorted(ends_of(graph, each)) for each in graph.relations}


def ends_of(graph, relation):
    sides = (graph.kinds[kind].ids.at(ends) for kind, ends in zip(relation.kinds, relation.ends, strict=True))
    return list(zip(*sides, strict=True))


def pairs(graph):
    """Every edge as "a-b", whatever its relation and direction."""
    return {"-".join(sorted(map(str, pair))) for each in edges(graph).values() for pair in each}


def sizes(graph):
    return {name: len(kind) for name, kind in graph.kinds.items()}
