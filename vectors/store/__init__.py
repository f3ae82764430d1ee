"""The matrices and the manifest of a built space, and the migration of earlier formats."""
