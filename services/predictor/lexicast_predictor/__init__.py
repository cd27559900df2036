"""Where a learner is weak, and what they will score."""
