"""Rankings, losses and matrices from files. docs/files.md lists the formats and options."""
