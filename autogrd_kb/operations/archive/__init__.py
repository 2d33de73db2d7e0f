"""The whole knowledge base in one ZIP file. docs/operations.md describes the format."""
