"""An interpreter for Prolog procedures, with the common built-in predicates."""
