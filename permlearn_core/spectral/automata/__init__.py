"""Weighted automata and HMMs: made at random, typed in, and compared."""
