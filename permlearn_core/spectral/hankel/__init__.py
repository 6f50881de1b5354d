"""Hankel blocks, their bases, and counting them from a sample."""
