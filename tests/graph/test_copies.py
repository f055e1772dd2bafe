"""The search for copies against a plain one, and its evidence against counting."""

import math
from itertools import permutations

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from whichnode.graph import copies as module
from whichnode.graph.copies import Known, confined, copies


@given(st.integers(0, 10**6), st.integers(2, 4), st.sampled_from([np.asarray, sp.csr_array]))
def test_the_sieve_finds_the_columns_that_the_plain_way_does(seed, n_classes, form):
    rng = np.random.default_rng(seed)
    labels = rng.integers(n_classes, size=9000)
    matrix = rng.integers(9, size=(n_classes, 6))[labels].astype(float)
    matrix[rng.integers(len(labels), size=3), rng.integers(6, size=3)] = 10
    rows = rng.random(len(labels)) < 0.7
    expected = {
        (0, at)
        for at, cells in enumerate(matrix[rows].T)
        if len({*cells}) == len({*zip(cells, labels[rows], strict=True)}) == n_classes
    }
    found = copies([form(matrix)], Known(np.where(rows, labels, np.nan)))
    one_hot = {place for place in found if len({*matrix[rows, place[1]]}) == 2 < n_classes}
    assert found.keys() - one_hot == expected


@pytest.mark.parametrize("labels", ["aabb", "aaab", "aabbc", "aabbcc", "aaabbc"])
def test_surprise_is_the_share_of_shuffles_that_pair_one_to_one(labels):
    paired = [len({*zip(each, labels, strict=True)}) == len({*labels}) for each in permutations(labels)]
    assert module._pairing_surprise(np.array([*labels])) == pytest.approx(-math.log(np.mean(paired)))


@pytest.mark.parametrize("count", [4, 10, 30, 300])
def test_chance_takes_nothing_from_thousands_of_rare_words(count):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        words = sp.csr_array((rng.random((1000, 3000)) < 0.01).astype(np.float32))
        labels = np.full(1000, np.nan)
        labels[:count] = rng.choice(3, count, p=[0.9, 0.07, 0.03])
        assert not copies([words], Known(labels)) and not confined([words], ~np.isnan(labels))
