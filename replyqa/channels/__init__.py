"""Adapters for the services that carry messages."""
