"""Scaling a matrix's rows and columns to given sums, quickly or a step at a time."""
