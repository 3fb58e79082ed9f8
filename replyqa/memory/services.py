from replyqa.conversations.models import Conversation


def memory_request(*, conversation: Conversation) -> None:
    """Called in the transaction that sends a reply."""
