"""Recognising popups, and dismissing them by their rules."""
