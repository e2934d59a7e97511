"""A genetic search over rule sets, on the parts and the score of the rule learner."""
