import sys
from itertools import count
from types import SimpleNamespace

import pytest

from whichnode import progress


@pytest.fixture
def slow(monkeypatch):
    """Each look at the clock takes a second."""
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=count().__next__))


@pytest.mark.parametrize("terminal", [False, True])
def test_quick_work_shows_nothing(capsys, monkeypatch, slow, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert list(progress.track("a", "Reading")) == ["a"]
    assert capsys.readouterr() == ("", "")


def test_a_log_gets_a_plain_line_now_and_then(capsys, slow):
    assert list(progress.track(range(25), "Reading")) == list(range(25))
    assert capsys.readouterr() == ("", "Reading: 2 of 25\nReading: 12 of 25\nReading: 22 of 25\n")


@pytest.mark.parametrize(("total", "shown"), [(None, "Reading: 2 of 25 |"), (0, "Reading: 2\r")])
def test_a_terminal_gets_a_bar_that_leaves_nothing_behind(capsys, monkeypatch, slow, total, shown):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert list(progress.track(range(25), "Reading", total)) == list(range(25))
    out, err = capsys.readouterr()
    assert shown in err and not out
    assert "\n" not in err and err.endswith(" \r")
