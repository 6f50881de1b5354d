"""When the order changed."""
