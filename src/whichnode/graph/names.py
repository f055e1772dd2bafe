"""The column names that people and graph tools use, most telling first."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from whichnode.arrays import Array


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


ID = _words(":id id nodeid node vertexid vertex nid identifier uuid")
INDEX = ("", "index", "unnamed0")  # what a frame calls its rows' numbers
LABEL = _words("label labels class classlabel classname truelabel groundtruth truth target y :label")
CODE = _words("code zip zipcode postcode fips sku isbn ean key")
NO_FEATURES = _words(":ignore trainmask valmask testmask")
ANSWER = (*LABEL, "answer", "category")
WEIGHT = _words("weight weights edgeweight w")
ENDS = [
    (first, second)
    for pair in _words(
        ":startid,:endid source,target srcid,dstid src,dst sourceid,targetid from,to fromid,toid "
        "fromnodeid,tonodeid fromnode,tonode sourcenode,targetnode startid,endid startnode,endnode "
        "source,destination src,dest src,tgt src,trg src,target origin,destination id1,id2 node1,node2 "
        "nodea,nodeb vertex1,vertex2 citing,cited sender,receiver sender,recipient head,tail start,end "
        "subject,object buyer,seller"
    )
    for first, second in [pair.split(",")]
]

TYPE = _words(
    ":type type edgetype etype relation relationtype relationship reltype rel interaction predicate kind"
)
TIMES = _words("time timestamp ts date datetime year month day step epoch since at")

NODE_HEADER = frozenset({*ID, *LABEL, "name", "title", "text", "description"}) - {"y"}
EDGE_HEADER = frozenset({name for pair in ENDS for name in pair} | {*WEIGHT} - {"w"})
ANSWER_HEADER = frozenset({*ID, *ANSWER}) - {"y"}


@lru_cache(4096)
def name_key(name: str) -> str:
    """A name without its letter case, spacing and punctuation. Neo4j's `name:ID(space)` gives `:id`."""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    if role := re.search(r":(id|start_id|end_id|label|type|ignore)(\(.*\))?$", name):
        return ":" + role[1].replace("_", "")
    return re.sub(r":(int|long|float|double|string|boolean|date)(\[\])?$|[\W_]", "", name)


def first_named(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    """The position of the column that has the earliest of the wanted names."""
    keys = [name_key(name) for name in names]
    return next((keys.index(key) for key in wanted if key in keys), None)


def words_of(name: str) -> list[str]:
    """The words of `userId`, `user_id` or `User ID`, in lower case."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_label_name(name: str) -> bool:
    return name_key(name) in LABEL or words_of(name)[-1:] == ["label"]


def label_columns(names: Sequence[str], numbers: Callable[[int], Array | None]) -> list[int]:
    """The columns named like a label. `numbers` reads a column, and gives None unless it has one a row.

    A `y` is a coordinate if both it and an `x` are numbers, unless it alone is always whole.
    """
    found = [at for at, name in enumerate(names) if is_label_name(name)]
    x_at, y_at = first_named(names, ["x"]), first_named(names, ["y"])
    if x_at is None or y_at is None or (x := numbers(x_at)) is None or (y := numbers(y_at)) is None:
        return found
    is_coordinate = (y % 1 > 0).any() or not (x % 1 > 0).any()
    return [at for at in found if at != y_at] if is_coordinate else found


def drawing_names(names: Iterable[Any]) -> set[Any]:
    """The attributes in which Gephi or yEd keeps how a node looks. People colour and place nodes by class."""
    names = set(names)
    drawing = {
        name for name in names if str(name).split(".")[0] in ("viz", "graphics", "LabelGraphics", "spells")
    }
    if names >= {"r", "g", "b", "size"}:
        drawing |= names & {"r", "g", "b", "size", "x", "y", "z"}
    return drawing | names & {"shape_type", "x", "y"} if names >= {"shape_type", "x"} else drawing


def is_time_name(name: str) -> bool:
    return bool({*words_of(name.partition(":")[0])[-1:]} & {*TIMES})


def is_code_name(name: str) -> bool:
    """Whether the column's numbers name things instead of measuring them."""
    return is_id_name(name) or bool({*words_of(name)[-1:]} & {*CODE})


def is_id_name(name: str) -> bool:
    return name_key(name) in (*ID, *INDEX) or words_of(name)[-1:] == ["id"]
