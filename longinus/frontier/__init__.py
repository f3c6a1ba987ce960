"""Which URL comes next, and what is known of each. It all lives in SQL, so memory does not grow with a site."""
