"""What a run found, as figures and tables. The terminal, JSON and the admin all show the same report."""
