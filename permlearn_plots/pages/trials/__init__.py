"""The page /trials."""
