"""Turns what a person does into a job.

`collector` keeps the inputs on a `timeline`, with what the screen showed at each. It reads nothing, so that
it keeps up. Afterwards `job` has `steps` draft a step for each gesture, joins drafts into `menus`, `forms`
and `file_choices`, and adds `expectations`. Through `playback`, the engine's own finders and conditions try
every target and expectation on the recorded moments.
"""
