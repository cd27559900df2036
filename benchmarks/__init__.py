"""Timings of lexicast beside fixed anchors, in one run."""
