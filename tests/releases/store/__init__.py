"""Store what this release writes, for later releases to open.

    python -m tests.releases.store 1.1 [PART...]

Run it once for a release that changes a stored format, and never for one that is out.
"""
