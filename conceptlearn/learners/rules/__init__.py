"""The rule learner: the shortest program, counting its errors as part of its length.

A *part* is a group of conditions that hang together, and shares only the head's variables with the
rest of a rule. So a rule covers what all its parts cover, and a program what any rule does. The
matcher is asked only about parts; rules and programs are put together from their bits.
"""
