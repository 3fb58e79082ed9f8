"""The audit of past logs: what the gate would have stopped. It needs no model, server or database."""
