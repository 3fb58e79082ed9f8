"""Data sets, scoring runs, blind comparisons and replay."""
