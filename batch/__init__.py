"""Running a graph over many rows, resumably."""
