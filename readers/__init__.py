"""Files and pages turned into text or rows."""
