"""A batch's way through a spreadsheet and back."""

import csv
import io
import re
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.graphs import ring
from whichnode import InputError
from whichnode.io.answers import read_answers
from whichnode.io.sheets import batch_rows, unguard, write_sheet
from whichnode.io.sheets.output import guard

IDS = ["007", "=1+1", "-5", "@ann", "Zoë", "#7", "a,b"]
TEXTS = ["=HYPERLINK(1)", "+1", "tea;=2;", 'café "x"', "two\n=lines", "\t=1", "-"]


def batch():
    return batch_rows(ring(len(IDS), ids=IDS, columns={"text": TEXTS, "Label": TEXTS}), IDS)


def pairs(answers):
    return [(answer.node, answer.label) for answer in answers]


def test_standard_output_is_exact(capsys):
    write_sheet(*batch())
    header, *rows = csv.reader(io.StringIO(capsys.readouterr().out))
    assert header == ["id", "label", "text", "Label (data)"]
    assert rows == [[node, "", text, text] for node, text in zip(IDS, TEXTS, strict=True)]


@pytest.mark.parametrize("separator", ",;")
def test_no_cell_of_a_file_runs_whichever_separator_the_spreadsheet_expects(tmp_path, separator):
    write_sheet(*batch(), path := tmp_path / "b.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    cells = [
        cell
        for row in csv.reader(io.StringIO(path.read_text("utf-8-sig")), delimiter=separator)
        for cell in row
    ]
    assert not [cell for cell in cells if re.match(r"\s*[-=+@]", cell) and not cell.startswith("-5")]


def test_a_workbook_holds_only_text(tmp_path):
    write_sheet(*batch(), tmp_path / "b.xlsx")
    column = openpyxl.load_workbook(tmp_path / "b.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in column] == [(node, "s") for node in IDS]


@given(st.text("'=-+@;\t\r\n a1"))
def test_the_guard_comes_off_again(cell):
    assert unguard(guard(cell)) == cell


@pytest.mark.parametrize("name", ["b.csv", "b.tsv", "b.xlsx", "b.parquet", "b.jsonl", "b.json"])
def test_every_format_comes_back(tmp_path, name):
    header, rows = batch()
    write_sheet(header, [[node, "-ve", *rest] for node, _, *rest in rows], tmp_path / name)
    assert pairs(read_answers(tmp_path / name, IDS)) == [(node, "-ve") for node in IDS]


@pytest.mark.parametrize(
    ("separator", "encoding", "label"),
    [
        (";", "cp1252", "Bücher"),
        ("\t", "utf-16", "本"),
        (";", "cp1251", "магазин"),
        (",", "cp932", "ボット店舗"),
    ],
)
def test_a_sheet_comes_back_from_any_locale(write, separator, encoding, label):
    text = f"ID,Label,text\r\n007,{label},{label}\r\n-5,,x\r\n".replace(",", separator)
    answers = read_answers(write("b.csv", text.encode(encoding)), IDS)
    assert (pairs(answers), answers.open) == ([("007", label)], 1)


@pytest.mark.parametrize("label", ["naïve", "£5", "Øre", "Niño", "Loïc"])
def test_a_code_page_is_guessed_with_a_notice_and_can_be_named(write, label):
    text = f"id;label\r\na;{label}\r\nb;bot\r\n"
    for encoding in ("utf-8", "utf-16"):
        assert pairs(read_answers(write("b.csv", text.encode(encoding)))) == [("a", label), ("b", "bot")]
    sheet = write("b.csv", text.encode("cp1252"))
    assert "give its --encoding" in read_answers(sheet).notices[0]
    assert pairs(read_answers(sheet, encoding="cp1252"))[0] == ("a", label)


@pytest.mark.parametrize(
    "sheet",
    [
        "notes,account,label\nx,a,shop\ny,b,\n",
        "id,label,label\na,,shop\nb,,\n",
        "id,label\na,shop\nb,nan\n",
        "id,label\na,shop\u200b\nb,\n",
    ],
)
def test_a_sheet_that_went_through_other_tools_comes_back(write, sheet):
    answers = read_answers(write("b.csv", sheet), ["a", "b"])
    assert (pairs(answers), answers.open) == ([("a", "shop")], 1)


def test_a_class_that_may_mean_no_answer_gets_a_notice(write):
    sheet = write("b.csv", "id,label\na,NA\nb,EU\n")
    assert "'NA' was saved as a class" in read_answers(sheet).notices[0]
    assert not read_answers(sheet, classes=["NA"]).notices


def test_a_sheet_that_was_opened_as_one_column_comes_back(tmp_path):
    write_sheet(
        ["id", "label", "text"],
        [["a", "", "tea; green"], ["b", "", "x, y"], ["c", "", "rye; old"]],
        path := tmp_path / "b.csv",
    )
    opened = list(csv.reader(io.StringIO(path.read_text("utf-8-sig")), delimiter=";"))

    def saved(rows):
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter=";").writerows(rows)
        return pairs(read_answers(path, ["a", "b", "c"]))

    typed = ["", "shop", "bot", ""]
    assert saved([[row[0], "".join(row[1:]), label] for row, label in zip(opened, typed, strict=True)]) == [
        ("a", "shop"),
        ("b", "bot"),
    ]
    assert saved([opened[0], ['b,bot,"x, y"'], ["c,shop,rye"]]) == [("b", "bot"), ("c", "shop")]


def test_a_failed_write_keeps_the_old_file(write, tmp_path):
    path = write("b.csv", "old")
    with pytest.raises(ZeroDivisionError):
        write_sheet(["id"], ([1 / number] for number in (1, 0)), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    with pytest.raises(InputError, match="Cannot write"):
        write_sheet(["id"], [], tmp_path / "absent" / "b.csv")


def test_labels_that_differ_in_case_or_spacing_are_one_class(write):
    sheet = write("a.csv", "id,label\na, TV  Show\nb,BOT\nc,bot.\nd,ｂｏｔ\ne,NA\nf,2.0\n")
    assert [answer.label for answer in read_answers(sheet, classes=["tv show"])] == [
        "tv show",
        "bot",
        "bot",
        "bot",
        "NA",
        "2",
    ]


def test_skips_people_and_lines(write):
    sheet = write("a.csv", "id,label,skipped,who\n\na,?,,ann\nb,Skip,,\nc,,yes,bo\nd,x,,ann\nd,y,,bo\n")
    found = [(answer.node, answer.skipped, answer.who, answer.line) for answer in read_answers(sheet)]
    assert found == [
        ("a", True, "ann", 3),
        ("b", True, None, 4),
        ("c", True, "bo", 5),
        ("d", False, "ann", 6),
        ("d", False, "bo", 7),
    ]
    assert pairs(read_answers(sheet, classes=["skip"]))[1] == ("b", "skip")


def test_two_columns_need_no_header_and_a_frame_will_do(write):
    for source in (
        write("a.txt", "a shop\nb bot\n"),
        write("b.csv", "customer,class\na,shop\nb,bot\n"),
        pd.DataFrame({"label": ["shop", "bot"], "id": ["a", "b"]}),
    ):
        assert pairs(read_answers(source, ["a", "b"])) == [("a", "shop"), ("b", "bot")]


def test_quantities_in_any_locale(write):
    sheet = write("a.csv", "id;label\na;1.234,5\nb;-2\nc;\nTotal;1.232,5\n")
    assert pairs(read_answers(sheet, ["a", "b", "c"], regression=True)) == [("a", 1234.5), ("b", -2)]
    with pytest.raises(InputError, match="line 2: the label '1,234' may have a decimal or a thousands mark"):
        read_answers(write("a.csv", "id;label\na;1,234\n"), regression=True)


@pytest.mark.parametrize(
    ("node", "returned"),
    [
        ("0042", "42"),
        ("1e3", "1000"),
        ("1.10", "1,1"),
        ("123456789012345678", "1,23457E+17"),
        ("123456789012345678", "123456789012345000"),
        ("SEPT2", "02-Sep"),
        ("3-4", "2024-03-04"),
        ("true", "TRUE"),
    ],
)
def test_a_changed_id_is_named_and_never_guessed(write, node, returned):
    with pytest.raises(InputError, match=f"line 2: there is no node '{re.escape(returned)}'. Is it '{node}'"):
        read_answers(write("a.csv", f"id;label\n{returned};shop\n"), ["other", "99", node])


def test_an_id_that_changed_into_another_nodes_is_caught(write):
    ids = ["007", "7"]
    with pytest.raises(InputError, match="'007' was asked about"):
        read_answers(write("a.csv", "id,label\n7,shop\n"), ids, asked=["007"])
    with pytest.raises(InputError, match="'007' was asked about"):
        read_answers(write("a.csv", "id,label\n7,shop\n7,shop\n"), ids, asked=ids)
    with pytest.raises(InputError, match="'007' was asked about"):
        read_answers(write("a.csv", "id,label\n7,shop\n7,\n"), ids, asked=ids)
    assert pairs(read_answers(write("a.csv", "id,label\n'7,shop\n"), ids, asked=["007"])) == [("7", "shop")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,label\na,x\na,y\n", "line 3: node 'a' is 'y' here and 'x' on line 2"),
        ("id,label\n,x\n", "line 2: 'x' has no id"),
        ("id,label\nzz,x\n", "line 2: there is no node 'zz'"),
        ("id,label\na,#NAME?\n", "line 2: '#NAME\\?' is a spreadsheet's error"),
        ("id,p,q\na,1,2\n", "no label column"),
        ("id,text\na,green tea\n", "no label column"),
    ],
)
def test_a_bad_sheet_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_answers(write("a.csv", text), ["a"])


def test_a_large_sheet_knows_its_lines(write):
    rows = [f"node{number},shop" for number in range(80_000)]
    for text, last in (
        ("\n".join(["id,label", *rows]), 80_001),
        ("\n".join(["id,label", "", *rows]), 80_002),
    ):
        assert read_answers(write("a.csv", text))[-1].line == last


def test_a_small_sheet_needs_no_heavy_library(tmp_path):
    script = (
        "import sys; from whichnode.io import answers, labelstudio, sheets;"
        "sheets.write_sheet(['id', 'label'], [['é', 'x']], 'a.csv');"
        "assert answers.read_answers('a.csv', ['é']);"
        "print({'pandas', 'pyarrow', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "set()\n"
