"""All four services in one process, on SQLite."""
