"""Choosing a turn's entries: enough to answer from, and few enough that the gate isn't offered look-alike values."""

from collections.abc import Iterator, Mapping, Sequence

import numpy
from numpy.typing import NDArray

from replyqa.knowledge.index import Index, Scores
from replyqa.knowledge.terms import HINT, query_terms

Mask = NDArray[numpy.bool_]

ENTRIES_PER_TURN = 16
QUERY_CHARACTERS = 1000
# How many different things each kind of text may bring in, and how many entries about each.
MESSAGE, DRAFT, EARLIER = (3, 5), (6, 2), (2, 2)
AS_GOOD = 0.85  # An entry this close to the best is about the same thing: another size, another colour.
WORTH_A_TOPIC = 0.2  # Of the text's best match. Below it, a further match is a word shared by chance.
CONTEXT = 0.25
# The scale of cosines differs by model, so closeness is measured from the average entry to the closest.
NEAREST, NEAR_ENOUGH, LOWEST_COSINE = 4, 0.8, 0.25


def entries_chosen(index: Index, live: Mask, queries: Sequence[str], draft: str, cosines: Scores | None) -> list[int]:
    """Positions in the index, the most relevant first. `queries` are the recent messages, newest first."""
    message, *earlier = [query_terms(text[:QUERY_CHARACTERS]) for text in queries or [""]]
    # "And in walnut?" names a wood. Which walnut thing it means was said before.
    context = index.scores({code: weight for terms in earlier for code, weight in terms.items()}) * CONTEXT
    found = [
        *_topics(index, live, message, context, *MESSAGE),
        *_topics(index, live, query_terms(draft[:QUERY_CHARACTERS]), context, *DRAFT),
        [] if cosines is None else _nearest(cosines, live),
        *(topic for terms in earlier for topic in _topics(index, live, terms, context, *EARLIER)),
    ]
    # Each topic's best entry comes before any topic's second.
    ranked = sorted(((rank, position) for topic in found for rank, position in enumerate(topic)), key=lambda x: x[0])
    return list(dict.fromkeys(position for _, position in ranked))[:ENTRIES_PER_TURN]


def _topics(
    index: Index, live: Mask, terms: Mapping[int, float], context: Scores, topics: int, each: int
) -> Iterator[list[int]]:
    """The best entries for the text, then the best for the words that those left unexplained, and so on."""
    naming = index.holders({code: weight for code, weight in terms.items() if weight > HINT})
    if not naming:
        return
    whole, left = index.scores(terms), dict(terms)
    floor = 0.0
    for _ in range(topics):
        named = numpy.zeros(index.size, dtype=bool)
        for code in naming.keys() & left.keys():
            named[naming[code]] = True
        own = index.scores(left) * (named & live)
        strongest = float(own.max())
        if strongest <= floor:
            return
        floor = floor or strongest * WORTH_A_TOPIC
        # The context chooses among good matches. It never outweighs what this text itself says.
        scores = (own + whole + numpy.minimum(context, own)) * (own > floor)
        best = _highest(scores, each, float(scores.max()) * AS_GOOD)
        yield best
        explained = index.terms_at(best[0])
        left = {code: weight for code, weight in left.items() if code not in explained}


def _nearest(cosines: Scores, live: Mask) -> list[int]:
    typical, best = float(cosines[live].mean()), float(cosines[live].max())
    return _highest(cosines * live, NEAREST, max(LOWEST_COSINE, typical + (best - typical) * NEAR_ENOUGH))


def _highest(scores: Scores, count: int, lowest: float) -> list[int]:
    positions = numpy.flatnonzero(scores >= lowest)
    return [int(position) for position in positions[numpy.argsort(-scores[positions], kind="stable")[:count]]]
