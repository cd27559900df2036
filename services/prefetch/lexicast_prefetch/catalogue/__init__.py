"""Resources, and finding them by keyword or word."""
