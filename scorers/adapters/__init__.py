"""The ways in for a scorer of your own."""
