"""Uniform random picks: the baseline that every other strategy must beat."""

from whichnode.arrays import Array
from whichnode.strategies.base import Round


class Random:
    def select(self, round: Round, size: int) -> Array:
        return round.pool.sample(size, round.rng)
