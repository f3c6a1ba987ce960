"""Helper processes, in which pages and documents are parsed."""
