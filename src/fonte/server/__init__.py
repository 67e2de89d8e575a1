"""The HTTP API, the web app and the MCP server."""
