"""What needs vectors alone: look-ups, neighbours, analogies, maps and alignment."""
