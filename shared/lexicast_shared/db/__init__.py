"""A service's own database, on SQLite or PostgreSQL."""
