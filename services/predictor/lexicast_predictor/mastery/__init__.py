"""Ability and mastery, answer by answer."""
