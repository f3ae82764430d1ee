"""What needs both vectors and corpus: norms, compositionality and change."""
