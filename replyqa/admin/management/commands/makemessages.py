"""Django's command, writing one catalogue for ReplyQA and for django-unfold, which ships none."""

import os
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

import unfold
from django.conf import settings
from django.core.management.commands import makemessages

OWN = ("audit", "replyqa", "safety", "templates")
UNFOLD = Path(unfold.__file__).parent
UNFOLD_EXTRAS = ("filters", "forms")  # Those of unfold.contrib that are installed.


class BuildFile(makemessages.BuildFile):
    @cached_property
    def work_path(self) -> str:
        """Django would write its scratch copy of a template beside it, among the installed packages too."""
        if not self.is_templatized:
            return str(self.path)
        handle, path = tempfile.mkstemp(suffix=".py")
        os.close(handle)
        return path


class Command(makemessages.Command):
    build_file_class = BuildFile
    # A guess from a similar string is more often wrong than useful.
    msgmerge_options = ["-q", "--backup=none", "--update", "--no-fuzzy-matching"]

    def find_files(self, root: str) -> list[Any]:
        theirs = [path for path in UNFOLD.rglob("*") if path.relative_to(UNFOLD).parts[0] != "contrib"]
        theirs += [path for extra in UNFOLD_EXTRAS for path in (UNFOLD / "contrib" / extra).rglob("*")]
        ours = [path for package in OWN for path in Path(root, package).rglob("*")]
        return [
            self.translatable_file_class(str(path.parent), path.name, str(settings.LOCALE_PATHS[0]))
            for path in (*sorted(ours), *sorted(theirs))
            if path.suffix in (".py", ".html")
        ]
