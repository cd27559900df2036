"""Choosing a paper's questions."""
