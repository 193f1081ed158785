"""The command line, the MCP server and reports."""
