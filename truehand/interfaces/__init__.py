"""The ways in. They translate requests and events, and decide nothing."""
