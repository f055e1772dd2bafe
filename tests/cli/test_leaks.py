"""A copy of the label column reaches neither the model nor the people who answer."""

import pandas as pd


def test_a_copy_of_the_label_column_changes_nothing_at_init_or_update(run, shop):
    nodes = pd.read_csv("nodes.csv", dtype=str)
    nodes["dept"] = nodes["id"].map(shop)[::3]
    nodes.to_csv("clean.csv", index=False)
    nodes.assign(dept_name=nodes["dept"].str.title()).to_csv("leaky.csv", index=False)
    run("init clean --edges edges.csv --nodes clean.csv --label-column dept")
    expected = run("predict clean").out
    for project, command in (("leaky", "init {} --label-column dept"), ("clean", "update {}")):
        said = run(command.format(project) + " --edges edges.csv --nodes leaky.csv").err
        assert "Notice: Left out as a copy of the labels: 'dept_name'" in said
        assert run(f"predict {project}").out == expected
        assert "dept_name" not in run(f"audit {project} -n 5").rows[0]


def test_a_column_that_copies_a_file_of_labels_or_the_answers_is_left_out(run, shop):
    nodes = pd.read_csv("nodes.csv", dtype=str)
    nodes["shelf"] = nodes["id"].map(shop)[::3]
    nodes.to_csv("leaky.csv", index=False)
    nodes.dropna().rename(columns={"shelf": "label"})[["id", "label"]].to_csv("held.csv", index=False)
    assert "'shelf'" in run("init held --nodes leaky.csv --labels held.csv").err.split("Left out as")[1]
    run("tell shop held.csv")
    assert "'shelf'" in run("update shop --nodes leaky.csv").err.split("Left out as")[1]
    for project in ("held", "shop"):
        assert "shelf" not in run(f"ask {project}").rows[0]
    run("update shop --nodes leaky.csv --keep-columns shelf")
    assert "shelf" in run("ask shop").rows[0]
