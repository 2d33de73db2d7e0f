"""The geometry of each chart. A template in `portal/charts/` draws it as SVG."""
