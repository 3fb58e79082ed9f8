"""Decides whether the evidence backs what a clause says: a value, a state or an action."""
