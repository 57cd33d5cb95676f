"""State in one SQLite database."""
