"""Rebuilds the control detector's data and weights; docs/detector.md describes the recipe."""
