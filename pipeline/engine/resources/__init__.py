"""The cores, memory and disk that a build may use and will need."""
