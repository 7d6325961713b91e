"""What rules are written with and run by. It reruns a check when something that it read changed."""
