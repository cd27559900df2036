"""`lexicast evaluate keywords`: scores and baselines."""
