"""Tables for a spreadsheet."""

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_csv(table: pd.DataFrame) -> bytes:
    """With a byte-order mark, which Excel needs, and an apostrophe before text that it would run."""
    safe = table.apply(
        lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_as_text)
    )
    text: str = safe.rename(columns=_as_text).to_csv(index=False)
    return text.encode("utf-8-sig")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value
