"""Candidate elimination (Mitchell 1982), with the space kept as S and the negatives (Hirsh, Mishra and Pitt 1997)."""
