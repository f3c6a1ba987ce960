"""Reads one page: many visits run at once, and none raises for a bad page."""
