import json
from pathlib import Path

from pegboard_workspace.catalogue import DATA_FILE
from pegboard_workspace.site import build_site

build_site(Path(), json.loads(DATA_FILE.read_bytes()), Path("site"))
print("Wrote site/. To look at it: python -m http.server --bind 127.0.0.1 --directory site")
