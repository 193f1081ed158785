"""Files and web pages as prose."""
