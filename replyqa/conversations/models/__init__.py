from replyqa.conversations.models.attention import Alert, OpenItem, Priority, QueueItem
from replyqa.conversations.models.conversation import Contact, Conversation, Message, Note

__all__ = ["Alert", "Contact", "Conversation", "Message", "Note", "OpenItem", "Priority", "QueueItem"]
