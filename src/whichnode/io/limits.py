"""How much input is taken. Each limit lies above real use, and is checked before the slow work."""

from whichnode.errors import InputError

LIMITS = {
    "nodes": 100_000_000,
    "edges": 1_000_000_000,
    "columns": 100_000,
    "feature columns": 10_000_000,
    "classes": 1_000,
    "characters in a cell": 1_000_000,
    "bytes once unpacked": 10_000_000_000,
}


def check_limit(what: str, count: int, where: str) -> None:
    if count > LIMITS[what]:
        raise InputError(
            f"{where} has {count:,} {what}, and the limit is {LIMITS[what]:,}. "
            "Check that this is the right input, or use a part of it."
        )


def check_unpacked(size: int, where: str) -> None:
    """A small packed file can unpack to any size."""
    if size > (limit := LIMITS["bytes once unpacked"]):
        raise InputError(
            f"{where} would unpack to about {size / 1e9:,.1f} GB, and the limit is {limit / 1e9:g} GB. "
            "Check that this is the right input. If it is, unpack it first or use a part of it."
        )
    if size > 1 << 27:
        check_memory(3 * size, f"Reading {where}")


def memory() -> int:
    """The bytes of memory that this machine has."""
    import psutil

    return int(psutil.virtual_memory().total)


def check_memory(needed: int, work: str) -> None:
    """Refuse work whose least need, in bytes, is more than the whole machine has."""
    if needed > memory():
        raise InputError(
            f"{work} needs at least {needed / 2**30:,.1f} GiB of memory, and this machine has "
            f"{memory() / 2**30:,.1f} GiB. Use a larger machine, or a part of the data."
        )
