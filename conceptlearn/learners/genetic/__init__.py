"""A genetic search over rule sets, on the components and the score of the rule learner."""
