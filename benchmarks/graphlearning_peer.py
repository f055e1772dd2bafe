"""GraphLearning 1.7.5 as its documentation sets it up: model change, Laplace learning, 50 eigenpairs."""

import numpy as np
import scipy.sparse as sp


class ModelChange:
    """It needs a label of every class to start from. `rule` is one of its acquisition functions."""

    def __init__(self, adjacency, rule="model_change"):
        import graphlearning as gl

        self._rule = getattr(gl.active_learning, rule)
        self._model = gl.ssl.laplace(sp.csr_matrix(adjacency, dtype=float))
        self._values, self._vectors = self._model.graph.eigen_decomp(normalization="normalized", k=50)

    def start(self, nodes, labels, pool):
        from graphlearning.active_learning import active_learner

        prior = np.diag(1 / (np.abs(self._values) + 1e-11))
        self._learner = active_learner(
            self._model, self._rule, nodes, labels, C=prior, V=self._vectors.copy()
        )
        self._pool = pool

    def ask(self, n):
        return self._learner.select_queries(
            n, candidate_ind=np.setdiff1d(self._pool, self._learner.labeled_ind)
        )

    def tell(self, nodes, labels):
        self._learner.update(nodes, labels)

    def predict(self):
        return self._learner.u.argmax(axis=1)


def one_of_each_class(truth, pool, rng):
    return np.array([rng.choice(pool[truth[pool] == label]) for label in np.unique(truth[pool])])
