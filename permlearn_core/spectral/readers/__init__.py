"""Sequences from files. docs/files.md lists the formats and options."""
