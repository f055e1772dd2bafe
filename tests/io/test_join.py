"""Ids are numbered as a dictionary would number them."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whichnode.io import join


def assert_numbered(pairs):
    columns = [pa.array(side) for side in zip(*pairs, strict=True)]
    numbers, ids = join.number_ids([pa.chunked_array([column[:2], column[2:]]) for column in columns])
    ids, texts = ids.to_pylist(), [[str(end) for end in pair] for pair in pairs]
    assert ids == sorted(
        {end for pair in texts for end in pair}, key=lambda end: (len(end.encode()), end.encode())
    )
    assert [[ids[at] for at in pair] for pair in numbers.T] == texts


IDS = [st.text("ab0é", max_size=4), st.text("a1", max_size=30), st.integers(0, 7), st.integers(-9, 2**40)]


@pytest.mark.parametrize("many", [0, 10**6])
@given(st.data(), st.sampled_from(IDS))
def test_any_ids_by_either_way(many, data, ids):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(join, "_MANY", many)
        assert_numbered(data.draw(st.lists(st.tuples(ids, ids), min_size=1)))


@pytest.mark.parametrize("form", ["n{}", "customer-{}@shop.example", "{:0200}"])
def test_many_ids(form):
    numbers = np.random.default_rng(0).integers(30_000, size=(26_000, 2)).tolist()
    assert_numbered([[*map(form.format, pair)] for pair in numbers])


def test_ids_that_are_all_different_overflow_into_further_tables():
    assert_numbered([(f"a{at}", f"a long name {at}") for at in range(30_000)])
