"""Files: checked whole, then applied as resumable jobs."""
