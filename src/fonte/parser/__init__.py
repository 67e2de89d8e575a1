"""A question's words to a typed plan."""
