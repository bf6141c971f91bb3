"""What users write: steps, conditions, targets and settings."""
