"""Where facts and candidates come from: one module a source."""
