"""Pure functions and language data for codes, quantities and terms."""
