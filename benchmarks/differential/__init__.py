"""Generated pages, read by Longinus and by a plain browser that loads each afresh and really waits."""
