"""The baselines that can be served and evaluated in place of the ranker."""
