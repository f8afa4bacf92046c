"""The neural baseline."""
