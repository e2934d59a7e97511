"""Planning: action models from traces, macros from plans, and plans by analogy."""
