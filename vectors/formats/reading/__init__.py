"""Reading vector files, whose format is told from their content."""
