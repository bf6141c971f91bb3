"""Turns what a person does into a job.

`filming` keeps the inputs with what the screen showed at each, and reads nothing, so that it keeps up.
Afterwards `composing` names each thing from the moment before its press, and has the engine's own finders
and conditions confirm every target and expectation on those moments.
"""
