"""Visits on the workers of a Dask cluster. The frontier, the pace and the callbacks stay with the coordinator.

`join` is the door. `workers` follows the cluster's workers as they come and go, and installs a `plugin` on each, which
runs the visits there. The plugin calls back for all that visits share, by the `messages` that `remote_worker` serves.
"""
