"""A build as a chain of Slurm job arrays, one for each stage."""
