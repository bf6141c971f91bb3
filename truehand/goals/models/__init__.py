"""Asking a language model. What it says is only ever a proposal."""
