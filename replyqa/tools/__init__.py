"""The HTTP tools that an agent's model may call."""
