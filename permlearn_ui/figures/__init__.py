"""Plotly figures and movies of the engine's results. They compute nothing of their own."""
