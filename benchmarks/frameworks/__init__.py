"""Sites that real frameworks build from the same pages. Each folder here holds one site's source and its pins."""
