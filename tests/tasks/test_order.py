from itertools import groupby

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from whichnode.tasks.order import fixed_order, scrambled


@given(st.dictionaries(st.integers(0, 10**9), st.booleans()), st.integers(0, 3))
def test_only_long_runs_of_answers_that_were_not_picks_move(answers, longer_than):
    nodes, expected = np.array(list(answers), int), []
    keys = dict(zip(answers, scrambled(nodes).tolist(), strict=True))
    for picked, run in groupby(answers, answers.get):
        run = list(run)
        expected += run if picked or len(run) <= longer_than else sorted(run, key=keys.get)
    order = fixed_order(nodes, np.array(list(answers.values()), bool), longer_than)
    assert nodes[order].tolist() == expected


def test_scrambled_nodes_keep_no_trace_of_their_order():
    order = np.argsort(scrambled(np.arange(3000)))
    assert abs(np.corrcoef(order, np.arange(3000))[0, 1]) < 0.05
    assert np.bincount(order[:300] % 3).min() > 80
