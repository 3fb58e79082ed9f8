"""Exporting and erasing what customers said, and the anonymous counts that outlive it."""
