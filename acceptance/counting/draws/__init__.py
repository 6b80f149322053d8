"""`sample`: the draw of the rows to label, and the record that keeps it from being chosen afterwards."""
