"""Another company's product list against the catalogue."""
