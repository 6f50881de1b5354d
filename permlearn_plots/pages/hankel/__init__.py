"""The page /hankel."""
