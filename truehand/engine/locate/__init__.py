"""Finding on the screen what a target or a label names."""
