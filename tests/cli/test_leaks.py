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
