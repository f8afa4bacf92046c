"""The plugin protocols, their registry and their conformance checks."""
