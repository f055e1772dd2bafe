"""A database's tables and keys, through SQLAlchemy. It is only read, and no message holds its password."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import quote

import sqlalchemy as sa

from whichnode.errors import InputError
from whichnode.io.arrow import as_text, stacked
from whichnode.io.formats.typed import typed_column
from whichnode.io.table import Table, listed
from whichnode.progress import track

_SECRET = re.compile("pass|pwd|secret|token|odbc", re.IGNORECASE)
_EXAMPLE = "sqlite:///shop.db or postgresql://user:password@host/name, with %40 for an @ in the password"
_ROWS, _SECONDS = 100_000, 10


class ForeignKey(NamedTuple):
    columns: list[str]
    table: str
    referred: list[str]


class Outline(NamedTuple):
    """A table without its rows. `opaque` has the columns of bytes."""

    columns: list[str]
    key: list[str]
    foreign: list[ForeignKey]
    opaque: list[str]


class Database:
    def __init__(self, url: sa.URL, connection: sa.Connection) -> None:
        self._url, self._connection = url, connection

    @classmethod
    @contextmanager
    def opened(cls, address: str) -> Iterator[Self]:
        url = _parsed(address)
        with _explained(url, "Check the address, the password, and that the server is running"):
            connection = _engine(url).connect()
        try:
            yield cls(url, connection)
        finally:
            with _explained(url, "Try again"):
                connection.close()

    def outlines(self) -> dict[str, Outline]:
        with _explained(self._url, "Check that it is a database, and that this user may read it"):
            inspector = sa.inspect(self._connection)
            names = sorted(inspector.get_table_names())
            return {name: _outline(inspector, name, names) for name in names}

    def table(self, name: str) -> Table:
        """In the order of its primary key. A view will do."""
        with _explained(self._url, f"Check that this user may read {name!r}"):
            inspector = sa.inspect(self._connection)
            if name not in (names := [*inspector.get_table_names(), *inspector.get_view_names()]):
                raise InputError(
                    f"The database has no table {name!r}. Choose from {listed(sorted(names), 20)}."
                )
            key = inspector.get_pk_constraint(name)["constrained_columns"]
            query = sa.select(sa.text("*")).select_from(sa.table(_quoted(name)))
            query = query.order_by(*(sa.column(_quoted(each)) for each in key))
            result = self._connection.execute(query.execution_options(yield_per=_ROWS))
            columns = list(result.keys())
            batches = track(result.partitions(), f"Reading {name}")
            parts = [[*map(_column, zip(*rows, strict=True))] for rows in batches]
        parts = parts or [[as_text([])] * len(columns)]
        return Table(f"the table {name!r}", columns, [*map(stacked, zip(*parts, strict=True))])


def without_password(address: str, move: Callable[[str], str] = str) -> str:
    """The address to keep or show. `move` rewrites the path of an SQLite file."""
    url = _parsed(address)
    if url.get_backend_name() == "sqlite" and url.database:
        return f"sqlite:///{move(url.database)}"
    query = {key: value for key, value in url.query.items() if not _SECRET.search(key)}
    return sa.URL.create(
        url.drivername, url.username, None, url.host, url.port, url.database, query
    ).render_as_string()


def _parsed(address: str) -> sa.URL:
    is_path = not re.search("^.[^/\\\\]+:|[@=]", address) or (
        "://" not in address and Path(address).is_file()
    )
    if is_path or address.startswith("sqlite:///"):
        return sa.URL.create("sqlite", database=address.removeprefix("sqlite:///").partition("?mode=")[0])
    try:
        url = sa.make_url(re.sub("^postgres:", "postgresql:", address))
    except (sa.exc.ArgumentError, ValueError):
        url = None
    # After a bare @ in a password, the rest of it passes for the host or the database.
    if url is None or "@" in f"{url.host}{url.database}":
        raise InputError(
            f"The database is no file, and its address cannot be read. Write it like {_EXAMPLE}."
        )
    return url


def _engine(url: sa.URL) -> sa.Engine:
    options: dict[str, Any] = {}
    if url.get_backend_name() == "sqlite":
        if not (path := Path(url.database or "").expanduser()).is_file():
            raise InputError(
                f"There is no database at {path}. Check the path: sqlite:////a.db is the file /a.db."
            )
        url = sa.URL.create(
            "sqlite", database=f"file:{quote(str(path))}", query={"mode": "ro", "uri": "true"}
        )
    elif url.get_backend_name() == "postgresql":
        url = url.set(drivername="postgresql+psycopg") if url.drivername == "postgresql" else url
        url = url.update_query_dict({"connect_timeout": str(_SECONDS), **url.query})
        # All tables are read as of one moment.
        options = {"postgresql_readonly": True, "isolation_level": "REPEATABLE READ"}
    return sa.create_engine(url, poolclass=sa.NullPool, execution_options=options)


@contextmanager
def _explained(url: sa.URL, remedy: str) -> Iterator[None]:
    """The driver's error is not chained, since a traceback could show the password."""
    try:
        yield
        return
    except ImportError as error:
        cause, remedy = str(error), "Install its driver with pip"
    except sa.exc.SQLAlchemyError as error:
        cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
    secrets = [url.password, *(value for key, value in url.query.items() if _SECRET.search(key))]
    for secret in filter(None, secrets):
        cause = cause.replace(str(secret), "***")
    raise InputError(
        f"The database {without_password(url.render_as_string())} cannot be read ({cause}). {remedy}."
    ) from None


def _outline(inspector: sa.Inspector, name: str, tables: list[str]) -> Outline:
    columns = inspector.get_columns(name)
    spelt = {table.casefold(): table for table in tables} | {table: table for table in tables}
    foreign = []
    for key in inspector.get_foreign_keys(name):
        other = key["referred_table"]  # SQLite takes it in any case
        other = spelt.get(other, spelt.get(other.casefold(), other))
        other = f"{key['referred_schema']}.{key['referred_table']}" if key["referred_schema"] else other
        foreign.append(ForeignKey(key["constrained_columns"], other, key["referred_columns"]))
    names = [column["name"] for column in columns]
    foreign.sort(key=lambda key: names.index(key.columns[0]) if key.columns[0] in names else 0)
    opaque = [each["name"] for each in columns if re.search("BLOB|BYTEA|BINARY", type(each["type"]).__name__)]
    return Outline(names, inspector.get_pk_constraint(name)["constrained_columns"], foreign, opaque)


def _quoted(name: str) -> sa.quoted_name:
    return sa.quoted_name(name, quote=True)


def _column(values: tuple[Any, ...]) -> Any:
    cells = typed_column([each.hex() if isinstance(each, bytes | memoryview) else each for each in values])
    return as_text(cells) if isinstance(cells, list) else cells
