#!/usr/bin/env python
"""Django's commands for the knowledge base; `autogrd manage` is the same."""

import sys

from autogrd_kb.operations.manage import main

if __name__ == "__main__":
    main(sys.argv[1:])
