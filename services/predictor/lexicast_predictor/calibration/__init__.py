"""How hard each question is."""
