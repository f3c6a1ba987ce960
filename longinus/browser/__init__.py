"""Runs pages in the tabs of a Selenium-driven browser."""
