"""Files of each kind, read into a data set or written from a model."""
