"""Saves whose SQL is built once, for the few tables that every turn writes. See prepared.py for why.

These replace two private methods of Django's Model: tests/core/test_prepared.py compares the results.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db import connection, connections, models


class QuickSaving(models.Model):
    """Not for a model with a generated column or a database default. Expressions in a value still work."""

    class Meta:
        abstract = True

    def _do_insert(self, manager: Any, using: str, fields: Any, returning_fields: Any, raw: bool) -> Any:
        if raw or returning_fields != [self._meta.pk]:
            return super()._do_insert(manager, using, fields, returning_fields, raw)  # type: ignore[misc]
        values = [field.pre_save(self, True) for field in fields]
        if _has_expressions(values):
            return super()._do_insert(manager, using, fields, returning_fields, raw)  # type: ignore[misc]
        with _executed(_insert(type(self), tuple(fields)), fields, values, using) as cursor:
            return cursor.fetchall()

    def _do_update(
        self, base_qs: Any, using: Any, pk_val: Any, values: Any, update_fields: Any, forced_update: bool
    ) -> Any:
        fields, new = [field for field, _, _ in values], [value for _, _, value in values]
        if not values or _has_expressions(new):
            return super()._do_update(base_qs, using, pk_val, values, update_fields, forced_update)
        with _executed(_update(type(self), tuple(fields)), [*fields, self._meta.pk], [*new, pk_val], using) as cursor:
            return cursor.rowcount > 0


def _has_expressions(values: Sequence[Any]) -> bool:
    return any(hasattr(value, "resolve_expression") for value in values)


def _executed(sql: str, fields: Sequence[Any], values: Sequence[Any], using: str) -> Any:
    database = connections[using]
    cursor = database.cursor()
    cursor.execute(sql, [field.get_db_prep_save(value, database) for field, value in zip(fields, values, strict=True)])
    return cursor


@cache
def _insert(model: Any, fields: tuple[Any, ...]) -> str:
    quote, table = connection.ops.quote_name, model._meta
    columns, blanks = ", ".join(quote(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {quote(table.db_table)} ({columns}) VALUES ({blanks}) RETURNING {quote(table.pk.column)}"


@cache
def _update(model: Any, fields: tuple[Any, ...]) -> str:
    quote, table = connection.ops.quote_name, model._meta
    changes = ", ".join(f"{quote(field.column)} = %s" for field in fields)
    return f"UPDATE {quote(table.db_table)} SET {changes} WHERE {quote(table.pk.column)} = %s"
