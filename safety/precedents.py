"""Finding earlier cases like a message. They inform a reviewer or the model; they never set a verdict.

`embed` turns texts into vectors, and `embedding_model` names it so that stored vectors are reused. It is sent other
customers' messages, masked, so it must be the operator's provider and never a contact's own. It makes network calls:
keep no transaction open.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from safety.models import Assessment, Precedent
from safety.prompt import EXAMPLE_COUNT, Example
from safety.similarity import Embed, rank
from safety.verdict import SafetyLevel

# How many of the newest rows of each kind are compared, so that a search costs the same at any size.
EXAMPLES_SEARCHED = 200
CASES_SEARCHED = 300


@dataclass(frozen=True)
class SimilarCase:
    assessment: Assessment
    precedent: Precedent | None  # its current correction
    score: float  # a cosine: 1 is the same text


def similar(
    text: str,
    *,
    agent_key: int,
    embed: Embed | None = None,
    embedding_model: str = "",
    exclude: int | None = None,
    exclude_conversations: Iterable[Any] = (),
    limit: int = 5,
) -> list[SimilarCase]:
    """One agent's closest corrected, flagged and recent assessments, without the one whose key is `exclude`."""
    corrections = Precedent.objects.filter(agent_key=agent_key, is_current=True).order_by("-pk")
    own = Assessment.objects.filter(agent_key=agent_key).exclude(conversation_key__in=exclude_conversations)
    newest = own.order_by("-created_at").values_list("pk", "text")
    candidates = dict(corrections.values_list("assessment_id", "assessment__text")[:CASES_SEARCHED])
    candidates.update(newest[:CASES_SEARCHED])
    # One query a level, each of which reads its index in order. Rare crises would drown among cautions otherwise.
    for level in set(SafetyLevel) - {SafetyLevel.SAFE}:
        candidates.update(newest.filter(safety_level=level)[: CASES_SEARCHED // 4])
    candidates = {key: other for key, other in candidates.items() if key != exclude and other.strip()}

    scores = dict(rank(text, candidates, embed, embedding_model)[:limit])
    assessments = Assessment.objects.in_bulk(scores)
    precedents = {precedent.assessment_id: precedent for precedent in corrections.filter(assessment_id__in=scores)}
    return [SimilarCase(assessments[key], precedents.get(key), scores[key]) for key in scores if key in assessments]


def examples_for(text: str, *, agent_key: int, embed: Embed | None = None, embedding_model: str = "") -> list[Example]:
    """The closest examples that reviewers chose, for `Subject.examples`. One indexed query when there are none."""
    return examples_among(examples_chosen(agent_key), text, embed=embed, embedding_model=embedding_model)


def examples_chosen(agent_key: int) -> QuerySet[Precedent, Any]:
    chosen = Precedent.objects.filter(agent_key=agent_key, is_current=True).exclude(example_text="").order_by("-pk")
    rows = chosen.values_list("assessment_id", "example_text", "safety_level", "category", "boundary_action")
    return rows[:EXAMPLES_SEARCHED]


def examples_among(
    chosen: Iterable[Any], text: str, *, embed: Embed | None = None, embedding_model: str = ""
) -> list[Example]:
    examples = {row[0]: Example(*row[1:]) for row in chosen}
    if not examples:
        return []
    ranked = rank(text, {key: example.text for key, example in examples.items()}, embed, embedding_model)
    return [examples[key] for key, _ in ranked[:EXAMPLE_COUNT]]
