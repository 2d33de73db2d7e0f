"""The Python client of a knowledge base. Nothing here imports pandas until it must."""
