"""The knowledge base: a Django project, with one app for each part of the domain."""
