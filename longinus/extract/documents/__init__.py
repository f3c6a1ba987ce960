"""Reads PDF, Office and OpenDocument files. `read.read_document` takes the bytes of any of them, and gives its text."""
