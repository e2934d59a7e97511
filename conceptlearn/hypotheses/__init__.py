"""What was learned, as immutable values that predict, explain, print and export."""
