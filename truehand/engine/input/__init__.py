"""The pointer and the keyboard, and setting each kind of control."""
