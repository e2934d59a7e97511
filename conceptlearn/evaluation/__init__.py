"""How well a method predicts examples that it has not learned from."""
