"""The Python client of a knowledge base. Nothing here imports scikit-learn until it must."""
