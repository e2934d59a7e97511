"""What follows from rules: derived facts, proofs, and the explanations that generalize them."""
