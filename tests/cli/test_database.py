"""Kinds and relations from foreign keys, on SQLite and on PostgreSQL."""

import traceback
from pathlib import Path
from urllib.parse import quote

import pytest
import sqlalchemy as sa

from tests.io import postgres
from tests.io.reading import edges, sizes
from whichnode import InputError, Project, read_graph
from whichnode.io.formats.database import Database

ODD = 'select; "drop" 100%'
TABLES = """
CREATE TABLE venue (id integer PRIMARY KEY, code text UNIQUE, city text);
CREATE TABLE issue (volume integer, part text, pages integer, PRIMARY KEY (volume, part));
CREATE TABLE paper (
    id integer PRIMARY KEY, title text, topic text, price numeric, day date, scan BYTES,
    "order" text REFERENCES venue (code), part text, volume integer, reply_to integer REFERENCES paper,
    FOREIGN KEY (part, volume) REFERENCES issue (part, volume));
CREATE TABLE "select; ""drop"" 100%" ("Id" text PRIMARY KEY, age integer, password_hash text);
CREATE TABLE wrote (
    who text REFERENCES "select; ""drop"" 100%", paper integer REFERENCES paper, share real,
    PRIMARY KEY (who, paper));
CREATE TABLE cites (id integer PRIMARY KEY, citing integer REFERENCES paper, cited integer REFERENCES paper);
CREATE TABLE migrations (version text);
INSERT INTO venue VALUES (1, 'kdd', 'Oslo'), (2, 'www', 'Rome');
INSERT INTO issue VALUES (1, 'a/b', 30), (1, 'c', 50);
INSERT INTO paper VALUES
    (3, 'old maps of the north', NULL, 9.5, '2024-03-01', NULL, NULL, NULL, NULL, 1),
    (1, 'green tea in the hills', 'food', 2.25, '2024-01-31', 'x', 'www', 'a/b', 1, NULL),
    (2, 'black tea on the road', 'trade', 4, '2024-02-01', NULL, 'kdd', 'c', 1, NULL);
INSERT INTO "select; ""drop"" 100%" VALUES ('007', 30, 'aaa'), ('7', 41, 'bbb');
INSERT INTO wrote VALUES ('007', 1, 0.5), ('7', 1, -1), ('7', 2, NULL);
INSERT INTO cites VALUES (1, 2, 1), (2, 3, 2), (3, 3, NULL)
"""
SECRETS = (postgres.PASSWORD, quote(postgres.PASSWORD, safe=""), "s3cret")


def execute(url, script):
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool)
    with engine.begin() as connection:
        for statement in script.split(";\n"):
            connection.execute(sa.text(statement))


@pytest.fixture(scope="module")
def port():
    with postgres.server() as port:
        yield port


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        execute(url := f"sqlite:///{tmp_path}/my shop.db", TABLES.replace("BYTES", "blob"))
        return url
    url = f"postgresql://ann:{SECRETS[1]}@127.0.0.1:{request.getfixturevalue('port')}/postgres"
    execute(url, "DROP SCHEMA public CASCADE;\nCREATE SCHEMA public;\n" + TABLES.replace("BYTES", "bytea"))
    return url


def test_foreign_keys_give_kinds_and_relations(url):
    graph = read_graph(database=url, label_column="topic")
    assert sizes(graph) == {"paper": 3, "issue": 2, ODD: 2, "venue": 2}
    assert edges(graph) == {
        "cites": [("2", "1"), ("3", "2")],
        "wrote": [("007", "1"), ("7", "1"), ("7", "2")],
        "order": [("1", "2"), ("2", "1")],
        "part+volume": [("1", "1/a\\/b"), ("2", "1/c")],
        "reply_to": [("3", "1")],
    }
    assert (list(graph.ids), list(graph.columns)) == (["1", "2", "3"], ["title", "price", "day"])
    assert list(graph.kinds[ODD].columns) == ["age"]
    assert {each.name: [*each.values] for each in graph.relations if each.values} == {"wrote": ["share"]}
    assert read_graph(database=url, label_kind="cites").n_nodes == 3


def test_a_project_keeps_no_password_and_updates_from_the_database(run, url, monkeypatch):
    said = run(f"init p --database '{url}'").err
    assert "The rows of 'paper' get the labels" in said and "'migrations'" in said
    execute(url, "INSERT INTO paper (id, title) VALUES (4, 'a new map of the hills')")
    if url.startswith("postgresql"):
        assert "password" in run("update p", fails=True).err
    said += run(f"update p --database '{url}'").err
    monkeypatch.setenv("PGPASSWORD", postgres.PASSWORD)
    said += run("update p").err + run("history p").out
    assert Project("p").graph.n_nodes == 4
    kept = said.encode() + b"".join(file.read_bytes() for file in Path("p").rglob("*") if file.is_file())
    assert not [secret for secret in SECRETS if secret.encode() in kept]


def test_the_connection_cannot_write(url):
    with Database.opened(url) as database, pytest.raises(sa.exc.DBAPIError, match=r"read-?only"):
        database._connection.execute(sa.text("DELETE FROM cites"))


@pytest.mark.parametrize(
    ("address", "remedy"),
    [
        ("postgresql://ann:s3cret@127.0.0.1:{port}/postgres", "Check the address, the password"),
        ("postgres://ann:s3cret@127.0.0.1:{closed}/postgres", "that the server is running"),
        ("postgresql://ann@127.0.0.1:{closed}/postgres?password=s3cret", "that the server is running"),
        ("postgresql://ann:pa@s3cret@127.0.0.1:{closed}/postgres", "%40"),
        ("postgresql://ann:s3cret/postgres", "Write it like"),
        ("nosuch://ann:s3cret@127.0.0.1:{closed}/x", "Check the address"),
        ("sqlite:///absent.db", "no database at"),
        ("sqlite:///notes.txt", "Check that it is a database"),
    ],
)
def test_a_database_out_of_reach_gets_one_message_without_the_password(run, port, address, remedy):
    Path("notes.txt").write_text("no database")
    address = address.format(port=port, closed=postgres.free_port())
    said = run(f"init p --database '{address}'", fails=True).err
    assert remedy in said and "s3cret" not in said and "\n" not in said
    assert [path.name for path in Path().iterdir()] == ["notes.txt"]
    with pytest.raises(InputError) as refusal:
        read_graph(database=address)
    assert "s3cret" not in "".join(traceback.format_exception(refusal.value))
    assert "s3cret" not in run(f"init p --edges '{address}'", fails=True).err
