"""The starter pack: profiles and measured results for public tables, and models built on them."""
