"""The page /birkhoff."""
