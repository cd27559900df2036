"""Routes that only pass a request to its owner."""
