"""From what a user asks for to a build that can start."""
