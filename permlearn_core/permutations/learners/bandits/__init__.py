"""Learners that see only the losses of the cells that they chose."""
