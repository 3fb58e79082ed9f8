"""Keeps SQLite to a table's index by time, which holds all that a list filters by.

It takes any one key, such as an agent's, to have few rows, and would fetch each of them from the table.
"""

from collections.abc import Collection
from typing import Any, cast

from django.db.models import BigIntegerField, Expression, ExpressionWrapper, F, QuerySet


def unindexed(key: str) -> Expression:
    return ExpressionWrapper(F(key) + 0, BigIntegerField())


def with_owner(rows: QuerySet[Any], agent_path: str) -> QuerySet[Any]:
    """Adds `owner`, the agent's key, to filter by."""
    return cast("QuerySet[Any]", rows.alias(owner=unindexed(agent_path)))


def of_agents(rows: QuerySet[Any], agent_path: str, agent_keys: Collection[int] | None) -> QuerySet[Any]:
    """None stands for every agent."""
    return rows if agent_keys is None else with_owner(rows, agent_path).filter(owner__in=agent_keys)
