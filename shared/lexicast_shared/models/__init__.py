"""Numbered models, and training them in a process of their own."""
