"""How well controls are found in pixels, by the detector and by the rules."""
