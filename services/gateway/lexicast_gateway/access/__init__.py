"""Who may call, and what learners are called inside."""
