"""Profiles, and the answers about one learner."""
