"""Each module measures the advice on held-out groups, and yields Markdown for docs/quality.md."""
