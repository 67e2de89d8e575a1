"""All SQL and LanceDB."""
