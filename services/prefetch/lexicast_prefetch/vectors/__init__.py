"""Word vectors: pretrained ones, and adapting them to the text of a platform."""
