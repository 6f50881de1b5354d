"""The page /your_rankings."""
