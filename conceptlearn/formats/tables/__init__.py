"""Tables of every format. Importing a module from here loads polars, so it waits until there is a table.

A reader (`delimited`, `xlsx`, `arff`, `json_lines`, `frames`) gives a `Sheet` of raw cells. The first two
leave it to `layout` to find the header. `builder` joins sheets into one `Table`, and `type_inference` reads each
column as `numbers`, `dates`, `durations` or `texts`.
"""
