"""Telling people and programs what happened, and running errands on a channel."""
