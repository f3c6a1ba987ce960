"""Visits on the workers of a Dask cluster. The frontier, the pace and the callbacks stay with the coordinator."""
