"""Lets plain `pip install` take this repository.

uv finds the workspace's packages by itself. pip would ask an index for them by name, and those
names are not ours there. So for pip, build them here and depend on the files.
"""

import os
import subprocess
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MembersAsFiles(BuildHookInterface):
    def initialize(self, version, build_data):
        if "PIP_BUILD_TRACKER" not in os.environ:
            return
        packages, wheels = Path(self.root, "packages"), Path(self.root, "build", "wheels")
        wheels.mkdir(parents=True, exist_ok=True)
        plugins = (path.parent for path in packages.glob("plugins/*/*/pyproject.toml"))
        references = []
        for member in (packages / "sdk", packages / "host", *plugins):
            command = ["uv-build", "build-wheel", wheels]
            name = subprocess.check_output(command, cwd=member, text=True).split()[-1]
            references.append(f"{name.partition('-')[0]} @ {(wheels / name).as_uri()}")
        self.metadata.core.dependencies[:] = references
