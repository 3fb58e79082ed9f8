"""The figures on the dashboard: counted from the rows that are there, and from tallies of those that were erased."""
