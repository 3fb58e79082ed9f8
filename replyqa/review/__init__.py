"""Held drafts and what reviewers decide."""
