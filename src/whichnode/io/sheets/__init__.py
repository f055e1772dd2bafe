"""Sheets for people: writing them, and undoing what spreadsheets do to them."""

from whichnode.io.sheets.output import batch_rows, check_format, replacing, unguard, write_sheet, writing

__all__ = ["batch_rows", "check_format", "replacing", "unguard", "write_sheet", "writing"]
