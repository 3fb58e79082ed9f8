"""Saves whose SQL is built once, for the few tables that every turn writes. See prepared.py for why.

tests/core/test_prepared.py compares the results with Django's own.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, models
from django.db.models.signals import post_save, pre_save
from django.db.transaction import mark_for_rollback_on_error

_NEED_NO_ADAPTING = {
    (models.CharField, str),
    (models.TextField, str),
    (models.BooleanField, bool),
    (models.PositiveIntegerField, int),
    (models.PositiveSmallIntegerField, int),
    *((field, kind) for field in (models.ForeignKey, models.OneToOneField) for kind in (int, type(None))),
}


class QuickSaving(models.Model):
    """Adding a row and saving named fields take the short cut. Anything else is left to Django.

    Not for a model with a parent table, a generated column or a database default.
    """

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        named, is_new = frozenset(options.get("update_fields") or ()), self.pk is None
        is_usual = options.keys() <= {"force_insert", "using"} if is_new else named and len(options) == 1
        if not is_usual or _has_expressions(self):
            return super().save(**options)
        fields, sql = _insert(type(self)) if is_new else _update(type(self), named)
        self._prepare_related_fields_for_save("save")  # type: ignore[attr-defined]
        news = {"instance": self, "raw": False, "using": DEFAULT_DB_ALIAS, "update_fields": named or None}
        pre_save.send(type(self), **news)
        _write(self, fields, sql, is_new)
        self._state.db, self._state.adding = DEFAULT_DB_ALIAS, False
        post_save.send(type(self), created=is_new, **news)
        return None

    save.alters_data = True  # type: ignore[attr-defined]


def _has_expressions(row: models.Model) -> bool:
    return any(hasattr(kind, "resolve_expression") for kind in set(map(type, vars(row).values())))


def _write(row: models.Model, fields: Sequence[Any], sql: str, is_new: bool) -> None:
    database, values = connections[DEFAULT_DB_ALIAS], []
    for field in fields:
        value = field.pre_save(row, is_new)
        is_plain = (type(field), type(value)) in _NEED_NO_ADAPTING
        values.append(value if is_plain else field.get_db_prep_save(value, database))
    with mark_for_rollback_on_error(), database.cursor() as cursor:
        cursor.execute(sql, values if is_new else [*values, row.pk])
        if is_new:
            [[row.pk]] = cursor.fetchall()
        elif not cursor.rowcount:
            raise DatabaseError("Save with update_fields did not affect any rows.")


@cache
def _insert(model: Any) -> tuple[list[Any], str]:
    quote, table = connection.ops.quote_name, model._meta
    fields = [field for field in table.concrete_fields if not field.primary_key]
    columns, blanks = ", ".join(quote(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    key = quote(table.pk.column)
    return fields, f"INSERT INTO {quote(table.db_table)} ({columns}) VALUES ({blanks}) RETURNING {key}"


@cache
def _update(model: Any, names: frozenset[str]) -> tuple[list[Any], str]:
    quote, table = connection.ops.quote_name, model._meta
    fields = [table.get_field(name) for name in sorted(names)]
    changes, key = ", ".join(f"{quote(field.column)} = %s" for field in fields), quote(table.pk.column)
    return fields, f"UPDATE {quote(table.db_table)} SET {changes} WHERE {key} = %s"
