import tempfile
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from whichnode import Prediction
from whichnode.io.sheets import write_sheet
from whichnode.project.predictions import write_predictions

names = st.lists(
    st.text("ab7é -", min_size=1, max_size=3) | st.text("a,;\"'=+@#%＝\t\r\n", min_size=1, max_size=2),
    min_size=1,
    max_size=2,
    unique=True,
)


@settings(max_examples=300)
@given(ids=names, classes=names, kind=st.sampled_from(["classes", "regression", "no answers"]))
def test_the_quick_writer_gives_the_bytes_of_the_careful_one(ids, classes, kind):
    rng = np.random.default_rng(0)
    probabilities = rng.dirichlet(np.ones(len(classes)), len(ids)).round(4)
    labels = {
        "classes": np.array(classes, object)[probabilities.argmax(axis=1)],
        "regression": rng.normal(size=len(ids)) * 1e-5,
        "no answers": np.full(len(ids), None),
    }[kind]
    spread = rng.random(len(ids)) if kind == "regression" else None
    prediction = Prediction(ids, labels, np.full(len(ids), "model"), probabilities, classes, spread)
    columns = prediction.columns()
    with tempfile.TemporaryDirectory() as folder:
        quick, careful = Path(folder, "quick.csv"), Path(folder, "careful.csv")
        write_predictions(prediction, quick, False)
        rows = zip(ids, *(column.tolist() for column in list(columns.values())[1:]), strict=True)
        write_sheet(list(columns), rows, careful)
        assert quick.read_bytes() == careful.read_bytes()
