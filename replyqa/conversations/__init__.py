"""Contacts, conversations and messages, and what they need from people: alerts and open items."""
