"""What every flow shares: the server, fan-out, progress and artifacts."""
