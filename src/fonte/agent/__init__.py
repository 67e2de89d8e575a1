"""A language model that searches and reads, and the checks on what it replies."""
