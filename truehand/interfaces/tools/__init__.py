"""The tools that MCP and HTTP both offer, and how their results are put to a model."""
