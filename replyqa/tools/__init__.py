"""The HTTP tools that an agent's model may call, and the record of every call."""
