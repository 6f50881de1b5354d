"""The page /svd_vs_convex."""
