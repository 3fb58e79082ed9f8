"""Data sets, runs over them, replay, and the audit of past logs.

`files`, `shapes`, `cases`, `shipped`, `scenarios`, `reports` and `transcripts` work without Django.
"""
