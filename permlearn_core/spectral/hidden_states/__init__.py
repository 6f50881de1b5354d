"""Expectation-maximisation for `HiddenStateModel`, and the search for its number of states."""
