"""A visitor's own files: the boxes that take them, and the controls that correct how they were read."""
