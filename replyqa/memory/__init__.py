"""What an agent remembers of a contact."""
