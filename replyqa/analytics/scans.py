"""Keeps SQLite to a table's index by time, which holds all that is counted.

It takes any one key, such as an agent's, to have few rows, and would fetch each of them from the table.
"""

from typing import Any, cast

from django.db.models import BigIntegerField, Expression, ExpressionWrapper, F, QuerySet


def unindexed(key: str) -> Expression:
    return ExpressionWrapper(F(key) + 0, BigIntegerField())


def with_owner(rows: QuerySet[Any], agent_path: str) -> QuerySet[Any]:
    """Adds `owner`, the agent's key, to filter by."""
    return cast("QuerySet[Any]", rows.alias(owner=unindexed(agent_path)))
