"""The built-in generators, one attack a file."""
