"""Learners playing against losses: runs, races and the proof of the bound."""
