"""Files to passages and records: one module a format."""
