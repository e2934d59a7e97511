"""The feature enumerator: quantified descriptions, listed from the cheapest up with their values on all examples."""
