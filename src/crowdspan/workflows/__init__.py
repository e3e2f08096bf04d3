"""A function for each command, with typed results."""
