"""Finds a browser and its driver on this machine (`find`), or gets them (`install`)."""
