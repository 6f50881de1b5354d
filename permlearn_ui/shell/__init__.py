"""What the dashboard puts around a page: its address, widgets, long work and the visitor's session."""
