"""The page /reference."""
