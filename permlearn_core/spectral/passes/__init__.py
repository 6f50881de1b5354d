"""Passes over sequences, many symbols at a time, however few and long the sequences are."""
