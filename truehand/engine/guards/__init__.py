"""What may be done, by whom, and what must stay hidden."""
