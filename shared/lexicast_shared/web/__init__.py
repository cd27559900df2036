"""HTTP plumbing common to the four FastAPI applications."""
