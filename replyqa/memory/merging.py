"""Adding checked proposals to what is known. The caller has locked the conversation and the contact."""

from collections.abc import Sequence

from django.utils import timezone

from audit.gate.reading.normalise import Normalised
from replyqa.conversations.models import Contact, Conversation, OpenItem
from replyqa.memory.models import Memory
from replyqa.memory.proposals import Proposals, Proposed
from replyqa.memory.selectors import confined_to, memories_of, open_items_extracted

# For one contact. Beyond these the oldest go, so that a turn costs the same after years of talk.
MOST_KEPT = {Memory.Kind.FACT: 200, Memory.Kind.PROFILE: 40, Memory.Kind.BOUNDARY: 60}
MOST_OPEN_ITEMS = 10


def memories_merge(*, contact: Contact, conversation: Conversation, proposed: Sequence[Proposed]) -> None:
    if not proposed:
        return
    kept = list(memories_of(contact.pk, conversation))
    for one in proposed:
        new = one.memory
        new.contact, new.only_in = contact, confined_to(conversation)
        rivals = [old for old in kept if old.pk in one.replaces or _is_about_the_same(old, new)]
        # A reply that was approved late brings its messages late. They don't undo a newer word, or a correction.
        if any(old.stated_at > new.stated_at for old in rivals):
            continue
        Memory.objects.filter(pk__in=[old.pk for old in rivals]).delete()
        kept = [old for old in kept if old not in rivals]
        if new.text:
            # Said again, it stays the memory that it was, with the newest words for it.
            same = next((old for old in rivals if _key(old.text) == _key(new.text)), None)
            if same:
                new.pk, new.created_at = same.pk, same.created_at
            new.save()
            kept.insert(0, new)
    surplus = [old.pk for kind, most in MOST_KEPT.items() for old in [one for one in kept if one.kind == kind][most:]]
    if surplus:
        Memory.objects.filter(pk__in=surplus).delete()


def open_items_merge(*, conversation: Conversation, proposals: Proposals) -> None:
    present = list(open_items_extracted(conversation.pk))
    seen = {_key(item.text) for item in present}
    new = list({key: item for item in proposals.open_items if (key := _key(item.text)) not in seen}.values())
    staying = [item.pk for item in present if item.pk not in proposals.settled][: max(MOST_OPEN_ITEMS - len(new), 0)]
    if len(staying) < len(present):
        open_items_extracted(conversation.pk).exclude(pk__in=staying).update(closed_at=timezone.now())
    OpenItem.objects.bulk_create(new[:MOST_OPEN_ITEMS])


def _is_about_the_same(old: Memory, new: Memory) -> bool:
    if old.kind != new.kind:
        return False
    # No fuzzy match: "likes" and "dislikes" are two letters apart. The extractor names what it has reworded.
    return old.field == new.field if new.kind == Memory.Kind.PROFILE else _key(old.text) == _key(new.text)


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, Normalised(text).text))
