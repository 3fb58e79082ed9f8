"""Reads whose SQL is built once.

A turn makes about thirty small reads, and Django takes several times longer to build each than the database takes to
answer it. This compiles a queryset once and keeps its converters, so rows come back as the queryset would give them.
It leans on Django's internals: tests/core/test_prepared.py compares the two.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from operator import itemgetter
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model, QuerySet
from django.db.models import query as django_query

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


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


def only(rows: list[Row], model: type[Model]) -> Row:
    """The one row, or DoesNotExist as from `get`."""
    if not rows:
        raise model.DoesNotExist  # type: ignore[attr-defined]
    return rows[0]


class _Statement:
    def __init__(self, build: Callable[..., Any], kinds: tuple[type, ...]) -> None:
        stand_ins = [kind(FIRST_STAND_IN + position) for position, kind in enumerate(kinds)]
        queryset = build(*stand_ins)
        self.compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = self.compiler.as_sql()
        if self.compiler.connection.vendor == "sqlite":
            self._write_constants_in(stand_ins)
        self.places = {place: stand_ins.index(one) for place, one in enumerate(self.parameters) if one in stand_ins}
        if len(set(self.places.values())) < len(kinds):
            raise TypeError(f"{build.__name__} does not pass each of its arguments to the database as it is.")
        self.converters = self.compiler.get_converters([column for column, *_ in self.compiler.select])
        self.shaped = _shaper(queryset._iterable_class, self.compiler)

    def _write_constants_in(self, stand_ins: list[Any]) -> None:
        """SQLite plans a statement afresh on every run if a parameter decides whether a partial index applies."""
        quote = self.compiler.connection.schema_editor().quote_value
        marks = ["%s" if one in stand_ins else quote(one).replace("%", "%%") for one in self.parameters]
        self.sql = self.sql.replace("%%", "%%%%") % tuple(marks)
        self.parameters = tuple(one for one in self.parameters if one in stand_ins)

    def rows(self, values: tuple[Any, ...]) -> list[Any]:
        parameters = list(self.parameters)
        for place, position in self.places.items():
            parameters[place] = values[position]
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(self.sql, parameters)
            rows = cursor.fetchall()
        if rows and self.converters:
            rows = self.compiler.apply_converters(rows, self.converters)
        return list(map(self.shaped, rows))


def _shaper(iterable: type, compiler: Any) -> Callable[[Sequence[Any]], Any]:
    """How a row of columns becomes what the queryset yields."""
    if iterable is django_query.ValuesListIterable:
        return tuple
    if iterable is django_query.FlatValuesListIterable:
        return itemgetter(0)
    if iterable is not django_query.ModelIterable:
        raise TypeError("Only models and values_list can be prepared.")
    model, own = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    names, columns = [compiler.select[place][0].target.attname for place in own], slice(own[0], own[-1] + 1)
    populators_for = django_query.get_related_populators  # type: ignore[attr-defined]
    related = populators_for(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)

    def instance(row: Sequence[Any]) -> Any:
        made = model.from_db(DEFAULT_DB_ALIAS, names, row[columns])
        for populator in related:
            populator.populate(row, made)
        for name, place in compiler.annotation_col_map.items():
            setattr(made, name, row[place])
        return made

    return instance
