"""Taking a job from its request to its outcome, step by step."""
