"""Winston's near-miss learner."""
