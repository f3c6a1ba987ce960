"""Writes the pages of a save as files."""
