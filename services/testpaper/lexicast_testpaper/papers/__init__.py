"""Setting, storing and grading papers."""
