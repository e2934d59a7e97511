"""Active learning: a dialogue in which the learner asks."""
