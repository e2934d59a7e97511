"""Tables of every format. Importing a module from here loads polars, so it waits until there is a table.

A reader (`delimited`, `xlsx`, `arff`, `json_lines`, `frames`) gives a `Sheet` of raw cells. `building` joins
sheets into one `Table`, and types each column by `numbers`, `dates` or `words`.
"""
