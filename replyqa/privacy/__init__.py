"""Exporting and erasing what customers said."""
