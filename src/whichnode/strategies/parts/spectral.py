"""The prior N(0, (L + λI)⁻¹) on a graph's smoothest eigenvectors, in the terms of the Bayesian mechanism."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from whichnode.arrays import Array
from whichnode.bayes.lookahead import LookAhead, greedy_batch
from whichnode.bayes.posterior import Posterior
from whichnode.graph import Graph
from whichnode.graph.eigenbasis import eigenbasis
from whichnode.models.options import check_choice, check_counts, check_option
from whichnode.strategies.base import Round
from whichnode.strategies.parts.picking import shortlist


@dataclass(frozen=True, kw_only=True)
class Spectral:
    """Rows Φ = VΛ^-½ make the prior N(0, I), and probes Λ^-½ measure a change as the papers do, by ‖Δα‖.

    Args:
        eigenvectors: m, how many are kept.
        shift: λ, added to every eigenvalue.
        components: "shared" spreads the m among the components by size; "smallest" takes the m smallest of
            the whole graph, which small components can use up.
        sample: How many random candidates are scored in a round; None for the whole pool.
    """

    model: ClassVar[str] = "sgc"
    eigenvectors: int = 128
    shift: float = 0.001
    components: str = "shared"
    sample: int | None = 5000

    def __post_init__(self) -> None:
        check_option("eigenvectors", self.eigenvectors, 1, whole=True)
        check_option("shift", self.shift, 1e-9)
        check_choice("components", self.components, "shared", "smallest")
        check_counts(sample=self.sample)

    def project(self, graph: Graph, *groups: Array) -> list[Array]:
        """The probes, then the rows of each group of nodes."""
        basis = eigenbasis(graph, self.eigenvectors, by_size=self.components == "shared")
        scale = (basis.values + self.shift) ** -0.5
        return [np.diag(scale), *(basis.vectors[nodes] * scale for nodes in groups)]

    def candidates(self, round: Round, size: int) -> Array:
        """The pending nodes, then those to score."""
        return np.concatenate([round.pending, shortlist(round, self.sample, size)])

    def least_variance(self, round: Round, size: int, noise: float) -> Array:
        """One after another, the nodes with the largest ‖Cv‖² / (noise + vᵀCv), which needs no label."""
        nodes = self.candidates(round, size)
        probes, labelled, rows = self.project(round.graph, round.labels.nodes, nodes)
        ahead = LookAhead(Posterior(labelled, noise), rows, probes, noise)
        picks = greedy_batch(lambda: ahead.reach / ahead.spread, ahead.observe, size, len(round.pending))
        return np.asarray(nodes[picks])
