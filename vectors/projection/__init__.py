"""From weighted rows to dense vectors. Random indexing and SVD differ only in the matrix."""
