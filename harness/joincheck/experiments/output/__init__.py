"""Studies as tables, data, a plot and a page. Each says which kind of corpus it shows."""
