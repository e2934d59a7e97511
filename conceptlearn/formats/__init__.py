"""The readers: files, frames and streams of each format, read into a data set. `files` picks the reader."""
