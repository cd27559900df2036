"""How keywords are linked, by meaning and by use."""
