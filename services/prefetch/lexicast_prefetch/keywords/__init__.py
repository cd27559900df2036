"""The classifier in the product: training it, and what it answers."""
