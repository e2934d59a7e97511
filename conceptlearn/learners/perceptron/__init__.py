"""The perceptron: a weighted sum, corrected after each mistake."""
