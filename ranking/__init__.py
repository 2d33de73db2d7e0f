"""The science of AutoGRD KB."""
