"""Scripts for those who change Longinus. They are not installed with it."""
