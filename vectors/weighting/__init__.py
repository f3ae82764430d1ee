"""From counts to weights. Only counts and their totals are stored: weights are made on reading."""
