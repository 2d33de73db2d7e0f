"""Read evaluation results as other tools export them. docs/results.md lists the layouts."""

from ranking.results.imported import ImportedResult, ImportOptions, ResultsFile, RowError
from ranking.results.reader import read_results

__all__ = ["ImportOptions", "ImportedResult", "ResultsFile", "RowError", "read_results"]
