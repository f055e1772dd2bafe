"""What the names of columns and files say about the kinds of node in them."""

import re

from whichnode.graph.names import ENDS, name_key, words_of


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Say which end of an edge a column is, or that it holds ids, whatever the kind.
SIDES = _set(
    "source target src dst dest destination tgt trg from to start end head tail origin orig left right "
    "first second other another next previous prev parent child citing cited citation reference ref related "
    "similar linked link neighbor neighbour partner interactor who whom ego alter out von nach quelle ziel "
    "origen destino cible node vertex vertices nodes id ids idx index key name names code number num uuid "
    "col column var"
)
# What one person or account is to another.
ROLES = _set(
    "friend follower followed followee following follows sender receiver recipient payer payee caller callee "
    "manager boss supervisor mentor mentee referrer inviter invitee contact colleague coauthor spouse lender "
    "borrower beneficiary winner loser mention mentioned"
)
PEOPLE = _set(
    "user account member customer client person people author employee student teacher patient doctor actor "
    "director writer player reviewer owner buyer seller driver visitor email handle username"
)
THINGS = _set(
    "item product sku movie film book song track album artist game paper article document page post tweet "
    "video message thread topic tag hashtag keyword word subject category genre venue journal course group "
    "team club event shop store merchant business restaurant hotel brand company employer supplier "
    "organisation organization institution department project repo order invoice transaction card device "
    "phone address city country location place airport station gene protein drug disease compound recipe "
    "ingredient skill job"
)
TRAITS = _set(
    "type kind label relation relationship interaction predicate date time timestamp year amount count "
    "quantity score rating tx transaction edge link"
)
NOUNS = PEOPLE | THINGS


def id_space(name: str) -> str:
    """Person, in Neo4j's :START_ID(Person)."""
    found = re.search(r":(?:START_|END_)?ID\((.+?)\)", name, re.IGNORECASE)
    return found[1].strip() if found else ""


def noun_of(name: str) -> str:
    """The word for the kind of node, as account in from_account_id; or ""."""
    words = [_singular(word) for word in words_of(name.partition(":")[0]) if word not in SIDES]
    words = [word for word in words if word not in SIDES and (len(word) > 2 or not word.isascii())]
    known = [word for word in words if word in NOUNS]
    return id_space(name) or (known or words or [""])[-1]


def are_alike(noun: str, other: str) -> bool:
    """Whether they differ only in case, or as singular and plural."""
    short, long = sorted((noun.casefold(), other.casefold()), key=len)
    plurals = [short + ending for ending in ("s", "es", "n", "en")]
    return bool(short) and long in (short, *plurals, short[:-1] + "ies")


def name_one_kind(first: str, second: str) -> bool | None:
    """Whether two columns hold one kind of node, going by their names. None if those do not tell."""
    nouns = noun_of(first), noun_of(second)
    if not all(nouns) or are_alike(*nouns) or (name_key(first), name_key(second)) in ENDS:
        return True
    if {*nouns} & THINGS and {*nouns} <= NOUNS | ROLES:
        return False
    stems = {re.sub("(er|or|ee|ed|ing)$", "", noun) for noun in nouns}  # as in rater and ratee
    return True if len(stems) == 1 or ({*nouns} & ROLES and {*nouns} <= PEOPLE | ROLES) else None


def is_end_name(name: str) -> bool:
    """Whether a column of ids could be called so."""
    return any(word in SIDES or _singular(word) in NOUNS | ROLES for word in words_of(name))


def is_thing_name(name: str) -> bool:
    """Whether the column says which thing a row is, as `account` and `Paper No` do."""
    return "".join(word for word in words_of(name) if word not in ("no", "nr", "number")) in NOUNS


def _singular(word: str) -> str:
    """Of a known word, also where id is joined on, as in userid."""
    forms = (word, word[:-1] * word.endswith("s"), word[:-2] * word.endswith(("es", "id")), word[:-3] + "y")
    return next((form for form in forms if form in NOUNS or form in ROLES or form in SIDES), word)
