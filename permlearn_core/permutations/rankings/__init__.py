"""A series of rankings, and what can be found in it."""
