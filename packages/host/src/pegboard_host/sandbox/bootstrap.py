"""A worker's first lines. It is run with `python -I -S`, so no `.pth` file has had a turn."""

import gc
import json
import os
import site
import sys

gc.disable()  # until the plugin has loaded
settings = json.loads(sys.argv[1])
# Keep the pipes to the host, and give the plugin nothing to read or to print to.
pipes = os.dup(0), os.dup(1)
nothing = os.open(os.devnull, os.O_RDWR)
for descriptor in (0, 1, 2):
    os.dup2(nothing, descriptor)

sys.path += settings["host_paths"]
if settings["confined"]:
    from pegboard_host.sandbox.confine import confine

    confine([*settings["readable"], *settings["own_paths"]], os.getcwd())

# Only now does anything of the plugin's come into reach.
before_the_hosts = len(sys.path) - len(settings["host_paths"])
sys.path[before_the_hosts:before_the_hosts] = settings["own_paths"]
from pegboard_host.sandbox.worker import serve  # noqa: E402

for folder in settings["own_paths"]:
    site.addsitedir(folder)
serve(*pipes, confined=settings["confined"])
