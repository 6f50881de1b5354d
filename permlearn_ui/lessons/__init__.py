"""Lessons in the dashboard: the place in one, the card that shows it, and the list on the home page."""
