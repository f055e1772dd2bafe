"""Print each dependency in pyproject.toml pinned to its lowest declared version, as constraints for pip."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for requirement in project["dependencies"]:
    if not (match := re.match(r"([\w.-]+)(?:\[.*\])?>=([\w.]+)", requirement)):
        sys.exit(f"{requirement!r} declares no lowest version. Write it as name>=version.")
    print(f"{match[1]}=={match[2]}")
