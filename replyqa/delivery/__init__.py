"""The one way out: channels, send boundaries and the outbox."""
