"""Reads a case once, into clauses, values and facts, so that each check is a few lines over them."""
