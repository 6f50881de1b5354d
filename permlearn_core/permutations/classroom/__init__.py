"""Learners that other people wrote: each kept in a process of its own, and ranked against the rest."""
