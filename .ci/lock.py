"""Print the installed version of everything that crowdspan and its tests depend on."""

import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

config = tomllib.loads(Path("pyproject.toml").read_text())
project = config["project"]
direct = [*project["dependencies"], *config["build-system"]["requires"]]
direct += [line for extra in project["optional-dependencies"].values() for line in extra]
waiting, seen, pins = [Requirement(line) for line in direct], set(), {}
markers = {canonicalize_name(wanted.name): f"; {wanted.marker}" for wanted in waiting if wanted.marker}
while waiting:
    wanted = waiting.pop()
    name, installed = canonicalize_name(wanted.name), distribution(wanted.name)
    # Without the local part, such as +cpu, so that each machine takes its own build of that version.
    pins[name] = Version(installed.version).public
    for extra in {"", *wanted.extras} - {extra for known, extra in seen if known == name}:
        seen.add((name, extra))
        needs = map(Requirement, installed.requires or ())
        waiting += [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]

print("# Written by `make lock`.")
for name, version in sorted(pins.items()):
    print(f"{name}=={version}{markers.get(name, '')}")
