"""One table from several files: repeated flags, a folder, or a zip file."""

import io
import re
import zipfile
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import PurePath
from urllib.parse import unquote

from whichnode.errors import InputError
from whichnode.io.files import File
from whichnode.io.table import Line, Table, chained, listed

_LITTER = re.compile(r"(?i)(^|/)([._]|thumbs\.db$|desktop\.ini$)")  # Spark's, and file managers'
_HIVES_GAP = "__HIVE_DEFAULT_PARTITION__"
_PROSE = re.compile(r"(?i)(^|/)(readme|licen[cs]e)(\.txt)?$|\.(md|cff|pdf|html|png|jpg|toml)$")


def members(pack: File) -> list[File]:
    """The files of a folder or a zip file that are not blank."""
    if not (files := [file for file in listed_members(pack) if file.data and not file.data.isspace()]):
        raise InputError(f"{pack.name} holds no table. Check the path.")
    return files


def listed_members(pack: File) -> list[File]:
    """With part 2 before part 10. A folder's files are not read."""
    found: dict[str, bytes | None]
    if pack.is_folder:
        found = {at.relative_to(pack.path).as_posix(): None for at in pack.path.rglob("*") if at.is_file()}
    else:
        with pack.parsing(), zipfile.ZipFile(io.BytesIO(pack.data)) as archive:
            found = {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
        if any(name.lower().endswith(".zip") for name in found):
            raise InputError(f"{pack.name} holds another zip file. Unpack it first.")
    names = [name for name in found if not (_LITTER.search(name) or _PROSE.search(name))]
    names.sort(key=lambda name: (len(name), name))
    files = [File(f"{pack.name}/{name}", pack.encoding, found[name]) for name in names]
    hollow = {file for file in files if pack.is_folder and not file.path.stat().st_size}
    # Even a Parquet file of no rows has a size.
    if parquet := [file.name for file in files if file in hollow and file.suffix == ".parquet"]:
        pack.notices.append(f"Left out, with 0 bytes: {listed(parquet, 3)}. Check that the export finished.")
    return [file for file in files if file not in hollow]


def in_parts(pack: File, files: Sequence[File], read: Callable[[File], dict[str, Table]]) -> dict[str, Table]:
    """The files' tables, with the parts of one joined."""
    groups: dict[str, list[Table]] = {}
    for file in files:
        folders = re.findall(r"(?<=/)([^/=]+)=([^/]*)/", file.name.removeprefix(pack.name))
        for title, table in read(file).items():
            for key, value in folders:  # Hive and Spark move a column there, as in country=DE/
                if key not in table.names:
                    table.names.append(key)
                    table.columns.append([unquote(value).replace(_HIVES_GAP, "")] * len(table))
            own = file.path.name if (title or file.stem) in groups else title or file.stem
            joined = next((name for name, group in groups.items() if _is_part(group[0], table)), own)
            groups.setdefault(joined, []).append(table)
    name = pack.name if len(groups) == 1 else None
    tables = {title: concatenated(_evened(group), name) for title, group in groups.items()}
    for table in tables.values():
        table.notices += pack.notices
    return tables


def _evened(parts: list[Table]) -> list[Table]:
    """With gaps for the columns that only some parts have, as after a change to an export."""
    names = list(dict.fromkeys(name for part in parts if part.header == "named" for name in part.names))
    for part in (part for part in parts if part.header == "named"):
        if lacking := [name for name in names if name not in part.names]:
            part.names = [*part.names, *lacking]
            part.columns = [*part.columns, *[[""] * len(part)] * len(lacking)]
            part.notices.append(f"{part.name} lacks {listed(lacking)}, which was read as empty there.")
    return parts


def continues(first: Table, part: Table) -> bool:
    """Whether it has the same columns, or as many and no header."""
    if part.header != "named" and len(part.names) == len(first.names):
        return True
    return sorted(part.names) == sorted(first.names)


def _is_part(first: Table, part: Table) -> bool:
    """Without the same header, only the files' names can tell."""
    same_header = part.header != "none" and sorted(part.names) == sorted(first.names)
    same_name = not len(first) or series(part.name) == series(first.name)
    fewer, more = sorted([{*first.names}, {*part.names}], key=len)
    has_more = first.header == part.header == "named" and len(fewer) > 1 and fewer < more
    return same_header or (same_name and (continues(first, part) or has_more))


def series(location: str) -> str:
    """What the names of a table's parts share: edges-01.csv gives edges."""
    stem = PurePath(location).name.partition(".")[0].casefold()
    words = re.findall(r"[^\W\d_]+", re.sub(r"[0-9a-f]{8}-[0-9a-f-]{27}|^x[a-z]{2}$", "", stem))
    return "_".join(word for word in words if word != "part" and (len(word) > 1 or not word.isascii()))


def concatenated(tables: Sequence[Table], name: str | None = None) -> Table:
    """Under the first one's header. Each row still knows its own file and line."""
    first, *rest = tables
    if not rest:
        return first
    for part in rest:
        if not continues(first, part):
            raise InputError(
                f"{part.name} has the columns {listed(part.names)}, and {first.name} has "
                f"{listed(first.names)}. Give the parts of one table the same columns."
            )
    repeats = [sorted(part.names) == sorted(first.names) for part in rest]
    parts = [first]
    for part, repeated in zip(rest, repeats, strict=True):
        if repeated and part.names != first.names:
            part = replace(part, columns=[part.columns[part.names.index(each)] for each in first.names])
        parts.append(part.headerless() if part.header == "doubtful" and not repeated else part)
    starts = [0, *accumulate(map(len, parts))]

    def line(row: int) -> Line:
        at = max(bisect_right(starts, row) - 1, 0)
        return parts[at].where(row - starts[at])

    return replace(
        first,
        name=name or f"{first.name} and {len(rest):,} more",
        columns=[chained(cells) for cells in zip(*(part.columns for part in parts), strict=True)],
        lines=line,
        header="named" if first.header == "doubtful" and any(repeats) else first.header,
        notices=[notice for part in parts for notice in part.notices],
    )
