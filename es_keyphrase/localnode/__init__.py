"""Installing and running the local node."""
