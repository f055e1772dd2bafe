"""No command destroys answers that were typed and not told, or takes its own guesses for answers."""

from pathlib import Path

import pandas as pd
import pytest

WRITERS = ["ask", "audit", "predict", "export", "history", "conflicts", "suspects"]


@pytest.fixture
def told(run, shop):
    run("ask shop -n 12 -o sheet.csv"), run("example . --answer sheet.csv"), run("tell shop sheet.csv")


def edit(file, change):
    frame = pd.read_csv(file, dtype=str)
    change(frame).to_csv(file, index=False)


@pytest.mark.parametrize("command", WRITERS)
def test_a_changed_answer_in_a_told_sheet_is_set_aside(run, told, command):
    edit("sheet.csv", lambda frame: frame.assign(label=["other", *frame.label[1:]]))
    typed = Path("sheet.csv").read_bytes()
    assert "kept as sheet.untold-1.csv" in run(f"{command} shop -o sheet.csv").err
    assert Path("sheet.untold-1.csv").read_bytes() == typed


@pytest.mark.parametrize("command", WRITERS)
def test_a_told_sheet_and_a_commands_own_file_are_overwritten(run, told, command):
    run(f"{command} shop -o sheet.csv"), run(f"{command} shop -o sheet.csv")
    assert not list(Path().glob("*untold*"))


def test_answers_in_a_column_of_ones_own_are_set_aside_until_they_are_told(run, shop):
    for told in (False, True):
        run("ask shop -n 6 -o own.csv")
        edit("own.csv", lambda frame: frame.assign(verdict=["a", "b", None, None, None, None]))
        assert "--label-column" in run("tell shop own.csv").err
        if told:
            run("tell shop own.csv --label-column verdict")
        assert ("untold" in run("ask shop -o own.csv").err) != told


def test_predictions_that_someone_has_corrected_are_set_aside(run, told):
    run("predict shop -o all.csv")
    edit("all.csv", lambda frame: frame.assign(label=["other", *frame.label[1:]]))
    assert "all.untold-1.csv" in run("predict shop -o all.csv").err


def test_no_output_lands_among_the_projects_files(run, told):
    (file,) = Path("shop").glob("graphs/*/graph.json")
    assert "own files" in run(f"export shop -o {file}", fails=True).err


@pytest.mark.parametrize("columns", [["id", "label", "source"], ["source", "confidence", "label", "id"]])
def test_predicted_rows_are_refused_until_they_are_marked_as_checked(run, told, columns):
    run("predict shop -o all.csv")
    edit("all.csv", lambda frame: frame[columns].sort_values("source").tail(20))
    assert "model's predictions" in run("tell shop all.csv", fails=True).err
    edit("all.csv", lambda frame: frame.assign(source="human"))
    assert "Saved 20 answers" in run("tell shop all.csv").err


def test_predictions_are_known_without_their_source_and_in_a_node_table(run, told):
    run("predict shop -o all.csv")
    assert "model's predictions" in run("init again --nodes all.csv --label-column label", fails=True).err
    edit("all.csv", lambda frame: frame.drop(columns="source"))
    assert "computed column 'confidence'" in run("tell shop all.csv", fails=True).err
    edit("all.csv", lambda frame: frame.assign(confidence="0.9"))
    assert "Saved" in run("tell shop all.csv").err


def test_a_users_own_source_column_is_data(run, shop):
    Path("own.csv").write_text("id,label,confidence,source\nP0001,a,0.9,model\nP0002,b,0.8,survey\n")
    assert "Saved 2 answers" in run("tell shop own.csv").err
    Path("texts.csv").write_text("id,text,source\na,one,model\nb,two,human\nc,three,model\n")
    run("init texts --nodes texts.csv")
    edit("texts.csv", lambda frame: frame.assign(label="x"))
    assert "Saved 3 answers" in run("tell texts texts.csv").err


def test_an_export_says_what_it_lacks_and_so_does_its_import(run, told):
    run("classes shop --add spare")
    run("audit shop -n 6 -o sheet.csv"), run("example . --answer sheet.csv"), run("tell shop sheet.csv")
    assert (
        "lacks the audit and the classes that have no answer ('spare')" in run("export shop -o all.csv").err
    )
    assert "6 audit answers" in run("init again --nodes nodes.csv --labels all.csv").err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_workbook_on_a_full_disk_is_one_message(run, shop):
    Path("full.xlsx").symlink_to("/dev/full")
    assert run("predict shop -o full.xlsx", fails=True).err.startswith("Error: Cannot write full.xlsx")
