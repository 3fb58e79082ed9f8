#!/usr/bin/env python3
"""The same program as the installed `replyqa` command."""

from replyqa.cli import main

if __name__ == "__main__":
    main()
