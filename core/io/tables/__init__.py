"""Tables from delimited text, Excel, Parquet and DataFrames, and what their cells mean."""
