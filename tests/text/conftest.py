import zlib

import numpy as np
import pandas as pd
import pytest

from whichnode.io.columns import text_models

TOPICS = ["fruit", "tool", "bird"]


def word_vector(word):
    """A word such as fruit17 lies near its topic."""
    own, topic = (
        np.random.default_rng(zlib.crc32(each.encode())).standard_normal(200)
        for each in (word, word.rstrip("0123456789"))
    )
    return own + 0.6 * topic


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reached the default model, for which a small one stands in."""
    seen = []

    def model(texts):
        seen.extend(texts)
        return np.array([sum(map(word_vector, text.replace(":", "").split())) for text in texts])

    monkeypatch.delenv("WHICHNODE_TEXT_MODEL")
    monkeypatch.setattr(text_models, "_loaded", lambda name: model)
    return seen


@pytest.fixture
def offline(monkeypatch):
    def go():
        def fail(name):
            raise text_models.Unavailable("The text model could not be downloaded")

        monkeypatch.setattr(text_models, "_loaded", fail)

    return go


@pytest.fixture
def truth():
    return {f"n{at}": TOPICS[at % 3] for at in range(240)}


@pytest.fixture
def nodes(truth):
    """Texts that share hardly any word, so that only their meaning shows the class."""
    rng = np.random.default_rng(0)
    texts = [" ".join(f"{topic}{rng.integers(10**4)}" for _ in range(4)) for topic in truth.values()]
    return pd.DataFrame({"id": [*truth], "title": texts})
