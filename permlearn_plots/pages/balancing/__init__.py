"""The page /balancing."""
