"""Reaching a goal with a model: it proposes, the verifier rates, the engine acts and the observers judge."""
