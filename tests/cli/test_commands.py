import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from whichnode import Learner, Project, read_graph
from whichnode.cli import COMMANDS


def write(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def status(run, project="shop"):
    return json.loads(run(f"status {project} --json").out)


def test_the_main_job(run, shop):
    for name in ("nodes.csv", "edges.csv"):
        Path(name).unlink()
    for _ in range(4):
        run("ask shop -n 10 -o batch.csv")
        run("example . --answer batch.csv")
        assert "Saved 10 answers" in run("tell shop batch.csv").err
    rows = run("predict shop").rows
    assert list(rows[0]) == ["id", "label", "confidence", "source"] and [row["id"] for row in rows] == list(
        shop
    )
    guessed = [row["label"] == shop[row["id"]] for row in rows if row["source"] == "model"]
    assert len(guessed) == 560 and sum(guessed) / 560 > 0.85
    run("predict shop -o guesses.csv")
    assert "model's predictions" in run("tell shop guesses.csv", fails=True).err
    facts = status(run)
    assert (facts["nodes"], facts["labelled"], facts["accuracy"]) == (600, 40, None)
    assert "40 of 600" in run("status shop").out
    first = run("predict shop --probabilities").rows[0]
    assert sum(float(first[f"p({name})"]) for name in facts["classes"]) == pytest.approx(1, abs=1e-3)


def test_the_command_line_and_python_ask_alike(run, shop):
    assert "600 nodes" in run("init seeded --edges edges.csv --nodes nodes.csv --seed 7").err
    learner = Learner(read_graph(edges="edges.csv", nodes="nodes.csv"), seed=7)
    for _ in range(3):
        batch = run("ask seeded -n 8")
        assert list(batch.rows[0]) == ["id", "label", "title", "price"]
        assert batch.ids == run("ask seeded -n 8").ids == learner.ask(8)
        write("answers.csv", "id,label", *(f"{node},{shop[node]}" for node in batch.ids))
        run("tell seeded answers.csv")
        learner.tell({node: shop[node] for node in batch.ids})


def test_a_mistake_names_its_line_and_changes_nothing(run, shop):
    write("answers.csv", "id,label", "P0001,garden", "P9999,garden")
    assert re.search(r"answers.csv.*line 3.*P9999", run("tell shop answers.csv", fails=True).err)
    assert "missing.csv" in run("tell shop missing.csv", fails=True).err
    assert "whichnode init" in run("ask nowhere", fails=True).err
    assert "project already" in run("init shop --edges missing.csv", fails=True).err
    assert "doctor-plus" in run("init new --edges missing.csv --strategy best", fails=True).err
    assert "nowhere" in run("audit shop -o nowhere/out.csv", fails=True).err
    assert len(run("history shop").rows) == 1 and not Path("new").exists()


def test_empty_labels_stay_open_and_a_question_mark_skips(run, shop):
    one, two, three = run("ask shop -n 3").ids
    write("answers.csv", "id,label", f"{one},garden", f"{two},", f"{three},?")
    assert "Saved 1 answer, 1 skip. Left open, with no label: 1." in run("tell shop answers.csv").err
    assert "Nothing new" in run("tell shop answers.csv").err
    assert run("skip shop").ids == [three]
    everything = run("ask shop -n 1000")
    assert two in everything.ids and len(everything.ids) == 598
    assert "run out" in everything.err and "1 answered, 1 skipped" in everything.err
    run("restore shop")
    assert run("ask shop --as bob").ids == [three]


def test_a_new_batch_does_not_overwrite_answers_that_were_never_told(run, shop):
    run("ask shop -o batch.csv")
    assert "kept" not in run("ask shop -o batch.csv").err
    run("example . --answer batch.csv")
    assert "batch.untold-1.csv" in run("ask shop -o batch.csv").err
    assert "Saved 10 answers" in run("tell shop batch.untold-1.csv").err


def test_two_people_disagree_and_settle_it(run, shop):
    assert not set(run("ask shop --as ann").ids) & set(run("ask shop --as bob").ids)
    run("release shop --as ann")
    assert status(run)["reserved"] == {"bob": 10}
    run("correct shop P0001 garden --as ann")
    write("bob.csv", "id,label", "P0001,kitchen")
    assert "differently for P0001" in run("tell shop bob.csv --as bob").err
    assert [(r["who"], r["label"], r["majority"]) for r in run("conflicts shop").rows] == [
        ("ann", "garden", ""),
        ("bob", "kitchen", ""),
    ]
    run("correct shop P0001 pets --as cat")
    assert run("conflicts shop").rows == []
    assert "P0001 = pets" in run("undo shop --as cat").err
    history = run("history shop --node P0001").rows
    assert [(row["what"], row["note"]) for row in history[2:]] == [
        ("correct", "undone"),
        ("undo", f"of change {history[2]['change']}"),
    ]


def test_classes(run, shop):
    def classes(options=""):
        return {row["class"]: int(row["labelled"]) for row in run(f"classes shop {options}").rows}

    write("answers.csv", "id,label", "P0001,garden", "P0002,gardens")
    assert "looks like" in run("tell shop answers.csv").err
    assert classes("--add pets --add 'home office'") == {
        "garden": 1,
        "gardens": 1,
        "pets": 0,
        "home office": 0,
    }
    assert classes("--merge gardens garden")["garden"] == 2
    assert classes("--rename garden outdoors")["outdoors"] == 2
    run("undo shop"), run("undo shop")
    assert classes()["garden"] == classes()["gardens"] == 1


def test_held_labels_and_an_export_that_starts_another_project(run):
    write("edges.csv", "source,target", "007,7", "7,=A1", "=A1,é")
    write("nodes.csv", "id,kind,size", "007,shop,1", "7,,2", "=A1,bot,4", "é,,3")
    run(
        "init one --edges edges.csv --nodes nodes.csv --label-column kind "
        "--classes 'shop, bot,agency' --as ann"
    )
    assert status(run, "one")["classes"] == {"shop": 1, "bot": 1, "agency": 0}
    run("skip one é --as bob")
    run("export one -o all.csv")
    assert "'=A1" in Path("all.csv").read_text("utf-8")
    run("init two --edges edges.csv --labels all.csv")
    assert [(r["id"], r["label"], r["who"], r["reason"]) for r in run("export two").rows] == [
        ("007", "shop", "ann", "imported"),
        ("=A1", "bot", "ann", "imported"),
        ("é", "", "bob", "imported"),
    ]
    assert set(run("predict two").ids) == {"007", "7", "=A1", "é"}


def test_an_id_that_a_spreadsheet_changed_into_another_is_refused(run):
    write("edges.csv", "source,target", "007,7", "7,x")
    run("init p --edges edges.csv")
    run("skip p 7 x"), run("ask p")
    write("answers.csv", "id,label", "7,shop")
    assert "007" in run("tell p answers.csv", fails=True).err


def test_regression(run, shop):
    prices = {
        row["id"]: row["price"] for row in csv.DictReader(Path("nodes.csv").read_text("utf-8").splitlines())
    }
    write(
        "titles.csv", *(line.rsplit(",", 1)[0] for line in Path("nodes.csv").read_text("utf-8").splitlines())
    )
    run("init prices --edges edges.csv --nodes titles.csv --task regression")
    batch = run("ask prices -n 30").ids
    write("answers.csv", "id;label", *(f"{node};{prices[node].replace('.', ',')}" for node in batch))
    run("tell prices answers.csv")
    rows = {row["id"]: row for row in run("predict prices").rows}
    assert list(rows["P0001"]) == ["id", "label", "spread", "source"]
    assert all(float(rows[node]["label"]) == float(prices[node]) for node in batch)
    assert all(float(row["spread"]) > 0 for row in rows.values() if row["source"] == "model")


def test_the_strategy_and_the_model_are_chosen_at_init(run, shop):
    run("init other --edges edges.csv --nodes nodes.csv --strategy random --model sgc --labels truth.csv")
    learner = Project("other").learner()
    assert [type(part).__name__ for part in (learner.strategy, learner.model)] == ["Random", "SGC"]


def test_a_label_studio_round_trip(run, shop):
    from label_studio_sdk.label_interface import LabelInterface

    write("answers.csv", "id,label", *(f"{node},{shop[node]}" for node in list(shop)[:30]))
    run("tell shop answers.csv")
    run("ask shop -n 3 -o tasks.json"), run("audit shop -n 2 -o audit.json")
    tasks, audited = (json.loads(Path(name).read_bytes()) for name in ("tasks.json", "audit.json"))
    interface = LabelInterface(Path("tasks.xml").read_text("utf-8"))
    assert all(interface.validate_prediction(task["predictions"][0]) for task in tasks)
    assert not any("predictions" in task for task in audited)

    for number, task in enumerate(tasks + audited):
        choice = {"choices": [shop[task["data"]["node_id"]]]}
        result = [{"from_name": "label", "to_name": "text", "type": "choices", "value": choice}]
        task["annotations"] = [
            {"id": number, "completed_by": 2, "was_cancelled": number == 0, "result": result}
        ]
    Path("export.json").write_text(json.dumps(tasks + audited))
    assert "Saved 4 answers, 1 skip" in run("tell shop export.json").err
    assert "Nothing new" in run("tell shop export.json").err
    saved = [(answer.who, answer.reason) for answer in Project("shop").answers()[30:]]
    assert saved == [("Label Studio user 2", reason) for reason in ["strategy"] * 2 + ["audit"] * 2]


def test_every_command_has_help_and_is_in_the_docs(run):
    overall, docs = run("--help").out, (Path(__file__).parents[2] / "docs/commands.md").read_text("utf-8")
    for name in COMMANDS:
        assert f"  {name} " in overall and f"`{name}" in docs
        assert f"whichnode {name}" in run(f"{name} --help").out


@pytest.mark.parametrize("command", ["ask", "predict"])
def test_no_output_takes_the_place_of_the_log(run, shop, command):
    assert "End its name in .csv" in run(f"{command} shop -o shop/project.sqlite", fails=True).err
    assert json.loads(run("status shop --json").out)["reserved"] == {}


def test_sorting_a_sheet_changes_nothing(run, shop):
    batch = run("ask shop -n 25").ids
    shutil.copytree("shop", "twin")
    for project, order in {"shop": batch, "twin": sorted(batch, key=shop.get)}.items():
        Path("b.csv").write_text("id,label\n" + "".join(f"{node},{shop[node]}\n" for node in order))
        run(f"tell {project} b.csv")
    assert run("predict shop").out == run("predict twin").out


def test_limit_takes_a_list_of_ids_or_a_columns_value(run, shop):
    Path("ids.txt").write_text("P0001\nP0002\nP0003\n")
    assert "3 of the 600" in run("limit shop ids.txt").err
    assert "597 outside the limit" in run("ask shop -n 5").err
    assert sorted(run("ask shop").ids) == ["P0001", "P0002", "P0003"] and "3 nodes" in run("status shop").out
    (row,) = run("ask shop -n 1").rows
    run(f"limit shop --where price={row['price']}")
    assert {each["price"] for each in run("ask shop").rows} == {row["price"]}
    assert "600 of the 600" in run("limit shop --all").err
    run("limit shop", fails=True)
