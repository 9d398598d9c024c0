"""What runs in the background: the queue, the workers, and the work itself."""
