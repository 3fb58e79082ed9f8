"""A long conversation, made in seconds by copying the rows that one real, sent turn left."""

import copy
import uuid


def messages_repeat(turn, times):
    """Returns the pairs of a message and its reply. The messages have no verdict."""
    pairs = [
        (_copy(turn.message, assessment=None, metadata_json={}), _copy(turn.delivery.message)) for _ in range(times)
    ]
    _saved([message for pair in pairs for message in pair])
    return pairs


def turn_repeat(turn, times):
    """The messages, and with them their assessments, audits, deliveries and turns."""
    pairs = messages_repeat(turn, times)
    _saved([_copy(turn.message.assessment, message_key=said.pk) for said, _ in pairs])
    audits = _saved([_copy(turn.audit, message_key=said.pk) for said, _ in pairs])
    deliveries = [
        _copy(turn.delivery, uid=uuid.uuid4(), in_reply_to=said, message=reply, audit=audit)
        for (said, reply), audit in zip(pairs, audits, strict=True)
    ]
    turns = [
        _copy(turn, uid=uuid.uuid4(), message=one.in_reply_to, delivery=one, audit=one.audit)
        for one in _saved(deliveries)
    ]
    return _saved(turns)


def _copy(row, **changes):
    row = copy.copy(row)
    for name, value in {"pk": None, **changes}.items():
        setattr(row, name, value)
    return row


def _saved(rows):
    return type(rows[0]).objects.bulk_create(rows, batch_size=500)
