"""The attached desktop, and ways of looking at it."""
