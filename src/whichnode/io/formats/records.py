"""JSON: lists of records, and the graphs of NetworkX, D3, Cytoscape and Neo4j's APOC."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from whichnode.errors import InputError
from whichnode.graph.names import ANSWER_HEADER, EDGE_HEADER, NODE_HEADER, name_key
from whichnode.io.files import File
from whichnode.io.formats.layout import HEAD_ROWS, Row, find_layout, table_of_rows
from whichnode.io.formats.lists import list_tables
from whichnode.io.limits import check_limit
from whichnode.io.table import Line, Table, cell_text

_USUAL = NODE_HEADER | EDGE_HEADER | ANSWER_HEADER
_TITLES = {"links": "edges", "rels": "edges", "relationships": "edges", "vertices": "nodes"}
_CYTOSCAPES_OWN = ("SUID", "selected", "shared_name", "shared_interaction")


def read_json(file: File) -> dict[str, Table]:
    if not (values := file.json_values()):
        raise InputError(f"{file.name} is empty. Export it again, with one object a record.")
    try:
        if len(values) > 1:
            return _of_records(file.name, values, "line")
        return _of_value(file.name, values[0][1])
    except RecursionError as error:
        raise file.too_deep() from error


def table_of_records(
    name: str, records: Sequence[Mapping[str, Any]], lines: Sequence[int], unit: str
) -> Table:
    """An object inside a record gives a column for each of its keys."""
    records = [_flat(record) for record in records]
    names = list(dict.fromkeys(key for record in records for key in record))
    check_limit("columns", len(names), name)
    columns = [[cell_text(record.get(key)) for record in records] for key in names]
    return Table(name, [*map(cell_text, names)], columns, lambda row: Line(name, unit, lines[row]))


def _of_value(name: str, whole: Any) -> dict[str, Table]:
    if not isinstance(whole, dict):
        return _of_records(
            name, [*enumerate(whole if isinstance(whole, list) else [whole], start=1)], "record"
        )
    if isinstance(elements := whole.get("elements"), list):  # Cytoscape's
        return _of_value(name, elements)
    for inner in (elements, whole.get("graph")):  # Cytoscape's again, and the JSON Graph Format's
        if isinstance(inner, dict) and "nodes" in inner:
            return _parts(name, {"directed": whole.get("directed")} | inner)
    named = bool({*map(name_key, whole)} & _USUAL)
    if whole.keys() & {"nodes", "edges", *_TITLES} or (
        not named and any(map(_holds_records, whole.values()))
    ):
        return _parts(name, whole)
    if not whole or not all(isinstance(each, list | dict) for each in whole.values()):
        return _of_value(name, [whole])
    if named:
        return _of_value(name, _by_row(whole))
    if all(isinstance(each, list) for each in whole.values()):
        return list_tables(name, [Row(1, [*map(cell_text, [key, *each])]) for key, each in whole.items()])
    return _of_value(name, _keyed(whole))


def _parts(name: str, whole: dict[str, Any]) -> dict[str, Table]:
    """Each list in an object such as {"nodes": [...], "links": [...]}."""
    if _holds_records(nodes := whole.get("nodes", [])) and isinstance(rows := whole.get("adjacency"), list):
        whole = whole | {"edges": list(_adjacent(nodes, rows))}
    tables = {}
    for key, part in whole.items():
        title = _TITLES.get(key, key)
        if _holds_records(part) or (title in ("nodes", "edges") and isinstance(part, list | dict)):
            records = _keyed(part) if isinstance(part, dict) else part
            if title == "nodes":
                records = [{"id": each} if isinstance(each, str | int) else each for each in records]
            tables[title] = next(iter(_of_value(name, records).values()))
            tables[title].directed |= whole.get("directed") is True
    return tables or _of_value(name, [whole])


def _of_records(name: str, numbered: Sequence[tuple[int, Any]], unit: str) -> dict[str, Table]:
    if numbered and all(isinstance(record, list) for _, record in numbered):
        rows = [Row(line, [*map(cell_text, cells)]) for line, cells in numbered if cells]
        return {"": table_of_rows(name, rows, find_layout(name, rows[:HEAD_ROWS], _USUAL, None), unit)}
    parts: dict[str, tuple[list[dict[str, Any]], list[int]]] = {}
    for line, record in numbered:
        if not isinstance(record, dict):
            raise InputError(
                f"{name}, {unit} {line}: a record must be an object of named values, "
                'such as {"id": "a", "label": "shop"}.'
            )
        title, record = _element(record)
        records, lines = parts.setdefault(title, ([], []))
        records.append(record)
        lines.append(line)
    tables = {title: table_of_records(name, *part, unit) for title, part in parts.items()}
    for table in tables.values():
        table.directed = ":START_ID" in table.names
    return tables or {"": Table(name, [], [])}


def _element(record: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """A graph tool's node or edge, as "nodes" or "edges" and a plain record. Any other is left as it is."""
    own = record["properties"] if isinstance(record.get("properties"), dict) else {}
    if record.get("type") == "node" and record.keys() <= {"type", "id", "labels", "properties"}:
        return "nodes", {":ID": record.get("id"), ":LABEL": record.get("labels")} | own
    if record.get("type") == "relationship" and all(
        isinstance(record.get(end), dict) for end in ("start", "end")
    ):
        ends = {":START_ID": record["start"].get("id"), ":END_ID": record["end"].get("id")}
        return "edges", ends | {":TYPE": record.get("label")} | own
    if isinstance(data := record.get("data"), dict) and "id" not in record and data.keys() & {"id", "source"}:
        data = {key: value for key, value in data.items() if key not in _CYTOSCAPES_OWN}
        return "edges" if data.keys() >= {"source", "target"} else "nodes", data
    return "", record


def _adjacent(nodes: list[Any], rows: list[Any]) -> Iterable[dict[str, Any]]:
    """The edges of NetworkX's `adjacency_data`."""
    for node, row in zip(nodes, rows, strict=False):
        for edge in row if isinstance(node, dict) and isinstance(row, list) else ():
            edge = edge if isinstance(edge, dict) else {"id": edge}
            yield {"source": node.get("id"), "target": edge.get("id")} | edge


def _by_row(columns: dict[str, Any]) -> list[dict[str, Any]]:
    """The records of a frame that was saved column by column."""
    columns = {
        name: dict(enumerate(each)) if isinstance(each, list) else each for name, each in columns.items()
    }
    rows = dict.fromkeys(row for each in columns.values() for row in each)
    return [{name: each.get(row) for name, each in columns.items()} for row in rows]


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _keyed(records: dict[str, Any]) -> list[Any]:
    return [{"id": key} | each if isinstance(each, dict) else each for key, each in records.items()]


def _flat(record: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat
