"""Tables of every format. Importing a module from here loads polars, so it waits until there is a table.

A reader (`delimited`, `xlsx`, `arff`, `json_lines`, `parquet`, `frames`) gives a `Sheet` of raw cells. The first two
leave it to `layout` to find the header. `building` joins sheets into one `Table`, and types each column by `numbers`,
`dates` or `words`.
"""
