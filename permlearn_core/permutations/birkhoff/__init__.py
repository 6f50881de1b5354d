"""A doubly stochastic matrix as a lottery over permutations: its terms, and draws from it."""
