"""Which test paper to give a learner, and its marks."""
