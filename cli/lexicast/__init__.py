"""The lexicast command, the demo, and the wiring of both modes."""
