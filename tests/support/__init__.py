"""Real servers and real lexicast processes, for the tests and the benchmarks."""
