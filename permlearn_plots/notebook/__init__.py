"""`plot`: the pages' pictures of a result, in a notebook, as a Plotly figure or as a file."""
