"""The crossfit scorer."""
