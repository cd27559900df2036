"""Each learner's score rates, for when the predictor does not answer."""
