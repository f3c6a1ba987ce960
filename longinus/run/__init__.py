"""A hunt from its arguments to its summary. The Python API and the commands are thin doors onto this."""
