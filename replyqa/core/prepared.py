"""Reads whose SQL is built once.

A turn makes about thirty small reads, and Django takes several times longer to build each than the database takes to
answer it. This keeps Django's compiler and only swaps the values, so rows come back as the queryset would give them.
It leans on Django's internals: tests/core/test_prepared.py compares the two.
"""

from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model, QuerySet

Values = ParamSpec("Values")
Row = TypeVar("Row")

FIRST_STAND_IN = 2_123_456_700  # Fits any id column, and is no constant of ours.


def prepared(build: Callable[Values, QuerySet[Any, Row]]) -> Callable[Values, list[Row]]:
    """`build` is run once, so it may only compare columns to its arguments, each an int or a str."""
    statements: dict[tuple[type, ...], _Statement] = {}

    @wraps(build)
    def rows(*values: Any, **_none: Any) -> list[Row]:
        kinds = tuple(map(type, values))
        if kinds not in statements:
            statements[kinds] = _Statement(build, kinds)
        return statements[kinds].rows(values)

    return rows


def only(rows: list[Row], model: type[Model]) -> Row:
    """The one row, or DoesNotExist as from `get`."""
    if not rows:
        raise model.DoesNotExist  # type: ignore[attr-defined]
    return rows[0]


class _Statement:
    def __init__(self, build: Callable[..., Any], kinds: tuple[type, ...]) -> None:
        stand_ins = [kind(FIRST_STAND_IN + position) for position, kind in enumerate(kinds)]
        self.queryset = build(*stand_ins)
        self.compiler = self.queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = self.compiler.as_sql()
        self.places = {place: stand_ins.index(one) for place, one in enumerate(self.parameters) if one in stand_ins}
        if len(set(self.places.values())) < len(kinds):
            raise TypeError(f"{build.__name__} does not pass each of its arguments to the database as it is.")
        converters = self.compiler.get_converters([column for column, *_ in self.compiler.select])
        self.compiler.get_converters = lambda _columns: converters

    def rows(self, values: tuple[Any, ...]) -> list[Any]:
        parameters = list(self.parameters)
        for place, position in self.places.items():
            parameters[place] = values[position]
        # Copies, since threads share the statement.
        compiler, query, queryset = copy(self.compiler), copy(self.queryset.query), object.__new__(QuerySet)
        compiler.connection, compiler.as_sql = connections[DEFAULT_DB_ALIAS], lambda: (self.sql, parameters)
        query.get_compiler = lambda *_, **__: compiler
        vars(queryset).update(vars(self.queryset), _query=query)
        return list(queryset)
