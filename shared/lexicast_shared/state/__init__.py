"""Learner state, counts and catalogues, kept the same way in every service."""
