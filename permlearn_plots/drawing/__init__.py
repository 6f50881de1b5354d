"""What figures share: one look, heatmaps of matrices, and numbers as they read in a caption."""
