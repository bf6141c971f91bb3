"""What writes steps for you: the planner, its verifiers, replay and the recorder."""
