"""The generated pages of docs/, and the runs behind their figures."""
