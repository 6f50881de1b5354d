"""From sequences to a model, with the settings chosen on held-out data."""
