"""Essays, scales and tasks, and the readers that make them from users' files."""
