"""What a visitor gives a page: groups of controls, typed text and files."""
