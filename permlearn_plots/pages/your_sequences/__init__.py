"""The page /your_sequences."""
