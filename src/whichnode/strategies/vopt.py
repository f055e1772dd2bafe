"""V-optimality (Ji and Han 2012) on the truncated spectrum, as in Miller and Bertozzi 2021.

It picks the node whose label most lowers the summed variance of a Gaussian field. That needs no label, so a
batch is the sequence of single picks. The eigenbasis and its defaults are those of `doctor`.
"""

from dataclasses import dataclass

from whichnode.arrays import Array
from whichnode.models.options import check_option
from whichnode.strategies.base import Round
from whichnode.strategies.parts.spectral import Spectral


@dataclass(frozen=True, kw_only=True)
class VOpt(Spectral):
    """`noise` is γ², the variance of a label."""

    noise: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        check_option("noise", self.noise, 1e-9)

    def select(self, round: Round, size: int) -> Array:
        return self.least_variance(round, size, self.noise)
