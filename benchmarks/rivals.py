"""What people would write without whichnode: scikit-learn on each node's own and its neighbours' features."""

from functools import cache

import numpy as np
import scipy.sparse as sp
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import QuantileTransformer

from whichnode.arrays import dense, row_means, unit_rows
from whichnode.models.features import inputs
from whichnode.views.summaries import summaries

WIDTH, FEW = 128, 64


@cache
def own_and_neighbours(graph):
    """Few columns count by their ranks, and many by their leading axes. Edges' values are summed up."""
    own = inputs(graph) if graph.features is None or graph.n_features > FEW else dense(graph.features)
    for relation in graph.relations:
        if relation.values:
            own = np.hstack([own, np.nan_to_num(summaries(relation, graph.kind.name, graph.n_nodes))])
    if own.shape[1] <= FEW:
        own = QuantileTransformer(output_distribution="normal", random_state=0).fit_transform(own).clip(-3, 3)
        own = (own - own.mean(axis=0)) / own.std() / own.shape[1] ** 0.5
    elif own.shape[1] > WIDTH:
        own = unit_rows(TruncatedSVD(WIDTH, random_state=0).fit_transform(own))
    return np.hstack([own, row_means(sp.csr_array(graph.adjacency)) @ own]).astype(np.float32)


def logistic(strength):
    return lambda seed: LogisticRegression(C=strength, max_iter=200)


def forest(seed):
    return RandomForestClassifier(100, random_state=seed)
