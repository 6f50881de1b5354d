"""Probability distributions over sequences, one kind to a file."""
