"""What each learner cares about."""
