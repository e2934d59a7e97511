"""Which examples does a description cover, and why?"""
