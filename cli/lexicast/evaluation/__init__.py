"""`lexicast evaluate`: reads files as an import does, and prints each model's figures."""
