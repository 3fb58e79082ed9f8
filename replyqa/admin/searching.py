"""A search finds only what its user is shown. Otherwise an analyst could spell out a masked number, digit by digit."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from django.db.models import Model, Q, QuerySet

from replyqa.admin.customer_text import customer_text, is_masked

MOST_FOUND = 1000
BATCH = 500


def containing(text: str, columns: Sequence[str]) -> Q:
    return Q(*((f"{column}__icontains", text) for column in columns), _connector=Q.OR)


def keys_found(
    rows: QuerySet[Any], *, columns: Sequence[str], terms: Sequence[str], limit: int | None = None
) -> list[int]:
    """The keys of `rows`, which a search of `columns` found, but for those that have a term only under the mask."""
    keys = rows.values_list("pk", flat=True)
    if not is_masked():
        return list(keys[:limit])
    return list(islice(_in_sight(rows.model, list(keys), columns, terms), limit))


def _in_sight(model: type[Model], keys: Sequence[int], columns: Sequence[str], terms: Sequence[str]) -> Iterator[int]:
    for start in range(0, len(keys), BATCH):
        batch = keys[start : start + BATCH]
        showing = set(batch).intersection(*(_showing(model, batch, columns, term) for term in terms))
        yield from (key for key in batch if key in showing)


def _showing(model: type[Model], keys: Sequence[int], columns: Sequence[str], term: str) -> set[int]:
    showing: set[int] = set()
    for column in columns:
        matches = model._base_manager.filter(pk__in=keys, **{f"{column}__icontains": term})
        for key, value in matches.values_list("pk", column):
            if key not in showing and term.casefold() in customer_text(str(value)).casefold():
                showing.add(key)
    return showing
