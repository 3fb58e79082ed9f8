"""Agents and their providers, and who may use them: users and API keys."""
