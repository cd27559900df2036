"""What learners as a whole have opened, and in what order."""
