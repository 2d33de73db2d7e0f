"""The methods that order algorithms for a dataset."""
