"""Checks that each dependency is locked at the lowest version that its manifest allows.

The tests then run on the lowest versions, and `.ci/install` on the newest.
"""

import json
import subprocess
import sys


def main() -> None:
    command = ["cargo", "metadata", "--locked", "--all-features", "--format-version", "1"]
    metadata = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    packages = metadata["packages"]
    locked = {(own["name"], "^" + own["version"].split("+")[0]) for own in packages}
    untested = [
        f"{package['name']} allows {own['name']} {own['req']}, but Cargo.lock has a later one"
        for package in packages
        if package["id"] in metadata["workspace_members"]
        for own in package["dependencies"]
        if own["source"] and (own["name"], own["req"]) not in locked
    ]
    if untested:
        sys.exit("\n".join([*untested, "Require the locked version."]))


if __name__ == "__main__":
    main()
