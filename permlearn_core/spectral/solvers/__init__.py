"""The solvers, each for settings that are already chosen."""
