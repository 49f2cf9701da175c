"""Keywords spelt as the command's flags and files are, and its messages spelt as keywords."""

import csv
import difflib
import io
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, SupportsFloat

import numpy as np

# The keywords that take rows in place of a CSV file, with the columns that each must have.
TABLES = {"automation": ["time"], "notes": ["start", "end", "note"]}
FIRST_ROW_LINE = 2
FLAG = re.compile(r"(?<!\S)--([a-z][a-z0-9-]*)")


def spell(name: str, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, SupportsFloat) and getattr(value, "ndim", 0) == 0:
        return repr(float(value)).removesuffix(".0")
    raise TypeError(f"{name} must be a number or text, and it is {value!r:.40}")


def spell_all(
    keywords: Mapping[str, Any], known: Collection[str], function: str
) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the values, and the tables as CSV. A keyword that is None is left out."""
    values, tables = {}, {}
    for name, value in keywords.items():
        if name not in known:
            hint = "".join(
                f"; did you mean {it}?" for it in difflib.get_close_matches(name, known, 1)
            )
            raise TypeError(f"{function}() has no keyword {name}{hint}")
        if name in TABLES and isinstance(value, Iterable) and not isinstance(value, str):
            tables[name] = _to_csv(name, value)
        elif value is not None:
            values[name] = spell(name, value)
    return values, tables


def _to_csv(name: str, table: Iterable[Any]) -> str:
    # All that `notes` returned will do for its list.
    rows = list(table.get(name, table) if isinstance(table, Mapping) else table)
    if not all(isinstance(row, Mapping) for row in rows):
        raise TypeError(f"{name} must be a file's path, or a list with a dict for each row")
    columns = dict.fromkeys([*TABLES[name], *(column for row in rows for column in row)])
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for index, row in enumerate(rows):
        cells = ((f"{name}[{index}][{column!r}]", row.get(column)) for column in columns)
        # On one line, so that a message's line gives the row.
        writer.writerow("" if it is None else " ".join(spell(at, it).split()) for at, it in cells)
    return text.getvalue()


def as_keywords(message: str, tables: Collection[str] = ()) -> str:
    """A line of one of these `tables` becomes its row's index."""
    message = re.sub(r"^(line \d+) of --(\w+)", r"\2: \1", message)
    if (place := re.match(r"(\w+): line (\d+)", message)) and place[1] in tables:
        message = f"{place[1]}[{int(place[2]) - FIRST_ROW_LINE}]{message[place.end() :]}"
    message = re.sub(r"`sinebank (\w+)`(?= lists the \1)", r"sinebank.\1()", message)
    return FLAG.sub(lambda flag: f"`{flag[1].replace('-', '_')}`", message)


@contextmanager
def errors_as_keywords(tables: Collection[str] = ()) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        error.args = (as_keywords(str(error), tables),)
        raise
