import pytest
from matplotlib.image import imread

from whichnode import InputError
from whichnode.cli import main
from whichnode.examples import catalogue
from whichnode.examples.digits import load_digits


def test_the_demo_beats_random_picks_and_draws_the_curve(tmp_path, capsys):
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["demo", "-o", str(tmp_path / "curve.png")])
    last = [line.split() for line in capsys.readouterr().out.splitlines() if line.endswith("%")][-1]
    ours, random = (float(figure.rstrip("%")) for figure in last[1:])
    assert ours > max(random, 90)
    assert imread(tmp_path / "curve.png").std() > 0


def test_the_digits_come_with_their_truth_and_images():
    graph, truth, images = load_digits()
    assert list(truth) == list(graph.ids) and set(truth.values()) == set("0123456789")
    assert images.shape == (graph.n_nodes, 8, 8)


def test_the_catalogue_is_marked_as_generated_and_overwrites_nothing(tmp_path):
    assert catalogue.write(tmp_path) == catalogue.write(tmp_path)
    assert "generated" in (tmp_path / "README.txt").read_text()
    (tmp_path / "edges.csv").write_text("mine")
    with pytest.raises(InputError, match="holds something else"):
        catalogue.write(tmp_path)
    assert (tmp_path / "edges.csv").read_text() == "mine"
