"""What every stage stands on: steps, fingerprints, the build directory."""
