"""Prints the folder, relative to the prefix that it is given, in which this Python looks for packages."""

import site
import sys
import sysconfig
from pathlib import Path

prefix = Path(sys.argv[1]).absolute()
# Debian has folders of its own under /usr and /usr/local. Any other prefix is laid out as ~/.local is.
folders = [Path(folder) for folder in site.getsitepackages() if Path(folder).parents[2] == prefix]
folders.append(Path(sysconfig.get_path("platlib", "posix_user", {"userbase": str(prefix)})))
print(folders[0].relative_to(prefix))
