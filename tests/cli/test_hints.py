import json
from pathlib import Path


def write(name, rows):
    Path(name).write_text("".join(f"{','.join(row)}\n" for row in rows))


def test_hints_from_first_to_last(run, shop):
    write("rules.csv", [("id", "label"), *shop.items()])
    assert "Saved hints from 'rules' for 600 nodes" in run("hint shop rules.csv").err
    assert "Nothing new" in run("hint shop rules.csv").err
    assert "600 from hints alone" in run("predict shop --probabilities -o guessed.csv").err
    assert "rules: 600 nodes, not yet tested" in run("status shop").out
    assert "from hints alone" in run("explain shop P0001").out
    run("hint shop guessed.csv --source older")
    write("batch.csv", [("id", "label"), *((node, shop[node]) for node in run("ask shop -n 20").ids)])
    run("tell shop batch.csv")
    facts = json.loads(run("status shop --json").out)
    assert facts["labelled"] == 20 and facts["hints"]["rules"]["trust"] > 0
    assert "Removed the hints from 'older'" in run("hint shop --source older --remove").err
    assert [row["source"] for row in run("hint shop").rows] == ["rules"]
    assert "hint older removed" in run("undo shop").err
    notes = [(row["label"], row["note"]) for row in run("history shop").rows if row["what"] == "hint"]
    assert notes == [("rules", "for 600 nodes"), ("older", "for 600 nodes"), ("older", "removed, undone")]


def test_an_unknown_class_is_one_message(run, shop):
    run("classes shop --add garden")
    write("rules.csv", [("id", "label"), ("P0001", "Garden"), ("P0002", "gardne")])
    assert "rules.csv, line 3: there is no class 'gardne'" in run("hint shop rules.csv", fails=True).err
    assert not run("hint shop").rows
    assert "New classes: gardne" in run("hint shop rules.csv --new-classes").err
    run("hint shop --remove", fails=True)


def test_descriptions(run, shop):
    write("classes.csv", [("class", "description"), ("garden", "Plants"), ("camping", "Tents")])
    run("describe shop --file classes.csv")
    assert [row["description"] for row in run("describe shop Garden 'Plants, tools'").rows] == [
        "Plants, tools",
        "Tents",
    ]
    run("undo shop")
    assert run("describe shop").rows[0] == {"class": "garden", "description": "Plants"}
    assert "no class 'toys'" in run("describe shop toys Games", fails=True).err
