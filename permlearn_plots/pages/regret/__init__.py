"""The page /regret."""
