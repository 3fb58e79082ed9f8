"""The figures on the dashboard: counted from the rows and from tallies of erased ones, and stored as roll-ups."""
