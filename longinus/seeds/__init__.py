"""Where a hunt starts."""
