"""Reading the files that users write: text, YAML and data."""
