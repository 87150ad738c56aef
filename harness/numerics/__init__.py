"""Linear algebra on points. It measures, and decides nothing."""
