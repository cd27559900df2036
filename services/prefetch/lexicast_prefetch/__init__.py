"""What a learner will need next."""
