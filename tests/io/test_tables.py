"""One table, however it was saved."""

import csv
import gzip
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whichnode import InputError
from whichnode.graph.names import EDGE_HEADER, NODE_HEADER
from whichnode.io.files import File
from whichnode.io.formats import delimited, read_table

NAMES = ["id", "name", "price"]
ROWS = [["007", "Café, bar", "3.5"], ["b", "Tools", ""], ["#c", "Bots", "12"]]
CLEAN = 'id,name,price\n007,"Café, bar",3.5\nb,Tools,\n#c,Bots,12\n'
SAVED = {
    "clean": CLEAN,
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2).rstrip(),
    "semicolons": "id;name;price\n007;Café, bar;3.5\nb;Tools;\n#c;Bots;12\n",
    "Excel's separator line": "sep=|\nid|name|price\n007|Café, bar|3.5\nb|Tools|\n#c|Bots|12\n",
    "UTF-16 with tabs": "id\tname\tprice\n007\tCafé, bar\t3.5\nb\tTools\t\n#c\tBots\t12\n".encode("utf-16"),
    "code page": CLEAN.encode("cp1252"),
    "aligned": 'id   name         price\n007  "Café, bar"  3.5\nb    Tools\n#c   Bots         12 \n',
    "padded": 'id , name, price\n007, "Café, bar", 3.5 \n b,Tools\n#c,Bots,12\n',
    "title": "Shops of 2024\n\n" + CLEAN,
    "export details": "Exported by,Ann\nName,All shops\n\n" + CLEAN,
    "group names": "Shop,,Money\n" + CLEAN,
    "units": CLEAN.replace("price\n", "price\n,,EUR\n"),
    "empty rows": "\n" + CLEAN.replace("\nb", "\n  \n,,\nb") + ",,\n\n",
    "comments": '# A "list, of shops\n' + CLEAN.replace("\nb", "\n# more\nb"),
    "header as a comment": "# " + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "two files joined": CLEAN.replace("\nb", "\nid,name,price\nb"),
}


def rows_of(table):
    return [list(row) for row in zip(*map(table.texts, range(len(table.names))), strict=True)]


@pytest.fixture(params=["careful", "fast"])
def either_reader(request, monkeypatch):
    if request.param == "fast":
        monkeypatch.setattr(delimited, "SMALL_BYTES", 0)


@pytest.mark.parametrize("form", SAVED)
def test_every_saving_gives_the_same_table(write, form, either_reader):
    table = read_table(write("t.csv", SAVED[form]), NODE_HEADER)
    assert (table.names, rows_of(table)) == (NAMES, ROWS)


def test_every_format_gives_the_same_table(write, tmp_path):
    records = [dict(zip(NAMES, [*row[:2], float(row[2]) if row[2] else None], strict=True)) for row in ROWS]
    frame = pd.DataFrame(records)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_excel(tmp_path / "t.XLSX", index=False, startrow=2, startcol=1, engine="openpyxl")
    write("t.jsonl", "\n".join(map(json.dumps, records)))
    write("t.json", json.dumps(records, indent=1))
    write("t.csv.gz", gzip.compress(CLEAN.encode()))
    for path in tmp_path.iterdir():
        table = read_table(path, NODE_HEADER)
        assert (table.names, rows_of(table)) == (NAMES, ROWS), path


def test_a_workbook_gives_each_table_from_its_own_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for title, rows in {"People": [NAMES, *ROWS], "Links": [["Source", "Target"], [1, 2]]}.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "both.xlsx")
    assert rows_of(read_table(path, NODE_HEADER)) == ROWS
    assert rows_of(read_table(path, EDGE_HEADER)) == [["1", "2"]]
    assert read_table(path, NODE_HEADER, sheet="links").names == ["Source", "Target"]
    with pytest.raises(InputError, match=r"no sheet 'x'.*'People'"):
        read_table(path, NODE_HEADER, sheet="x")


def test_lines_count_titles_empty_rows_and_line_ends_in_cells(write, either_reader):
    table = read_table(write("t.csv", 'Title\n\nid,text\na,"two\nlines"\n\nb,x\n'), NODE_HEADER)
    assert (table.where(0).number, table.where(1).number, table.cell(0, 1)) == (4, 7, "two\nlines")
    assert read_table(write("t.csv", "id,text\n\na,x\n\nb,y\n"), NODE_HEADER).where(1).number == 5


def test_one_column_of_prose_is_not_split(write):
    assert rows_of(read_table(write("t.csv", 'text\nred tea\n"a, b"\nold map\n'), NODE_HEADER)) == [
        ["red tea"],
        ["a, b"],
        ["old map"],
    ]


def test_quotes_in_tab_separated_text_are_characters(write, either_reader):
    table = read_table(write("t.tsv", 'id\ttext\na\t"open\nb\t5" disk\nc\t"x" y\n'), NODE_HEADER)
    assert list(table.texts(1))[:2] == ['"open', '5" disk']
    assert len(table) == 3


def test_row_names_without_a_header_get_a_column(write):
    table = read_table(write("t.txt", '"p" "q"\n"a" 1 2\n"b" 3 4\n"c" 5 6\n"d" 7 8\n"e" 9 0\n'), NODE_HEADER)
    assert (table.names, rows_of(table)[0]) == (["", "p", "q"], ["a", "1", "2"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "# nothing\n", "only comments"),
        ("t.csv", "id,text\na,x\nb,tea, green\nc,y\n", "line 3: there are 3 cells"),
        ("t.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cannot be read"),
        ("t.xlsx", "not a workbook", "cannot be read"),
        ("t.parquet", "PAR1 and no more", "cannot be read"),
        ("t.jsonl", '{"id": 1}\n\n{"id": \n', "line 4: this is not valid JSON"),
        ("t.jsonl", '{"id": 1}\n[2]\n', "line 2: a record must be an object"),
        ("t.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "cannot be read as text"),
    ],
)
def test_a_broken_file_is_refused_by_name(write, name, content, message, either_reader):
    with pytest.raises(InputError, match=message) as refusal:
        read_table(write(name, content), NODE_HEADER)
    assert name in str(refusal.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot open .*gone\.csv"):
        read_table(tmp_path / "gone.csv", NODE_HEADER)


def test_columns_are_found_by_name_or_number(write):
    table = read_table(write("t.csv", "id,Page Type,1\na,b,c\n"), NODE_HEADER)
    assert [table.find(name) for name in ("page_type", "1", "2", "-1", "last")] == [1, 2, 1, 2, 2]
    with pytest.raises(InputError, match=r"no column 'kind'.*'Page Type'"):
        table.find("kind")


@given(
    st.lists(
        st.lists(st.text('ab07 é,;"#\n', max_size=4) | st.integers(0, 1200).map(str), min_size=2, max_size=2),
        min_size=1,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_the_fast_reader_agrees_with_the_careful_one(rows, separator, end):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end).writerows(
        [["source", "target"], *rows]
    )
    file = File("t.csv", content=text.getvalue().encode())
    careful = read_table(file, EDGE_HEADER)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "SMALL_BYTES", 0)
        assert rows_of(read_table(file, EDGE_HEADER)) == rows_of(careful)
