"""What every part uses: background jobs, errors, limits and stored secrets."""
