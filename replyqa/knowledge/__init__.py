"""What an agent knows: entries, their import and their retrieval."""
