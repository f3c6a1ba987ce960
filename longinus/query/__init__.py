"""What matches: keywords, and finding them in a text."""
