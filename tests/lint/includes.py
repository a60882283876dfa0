#!/usr/bin/env python3
"""Checks that the #include lines keep to the layers that docs/architecture.md describes.

Run it from the top of the tree, as "make lint-includes" does. It prints each mistake, and exits 1 if there
is one.
"""
import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PROTOCOL = ["protocol/wire", "protocol/rules", "protocol/base"]
DAEMON = ["daemon/process", "daemon/transport", "daemon/control", "daemon/session", "daemon/session/voices",
          "daemon/session/base", "daemon/frames", "daemon/config", "daemon/engine", "daemon/output",
          "daemon/output/pipewire", "daemon/output/openal", "daemon/output/backend", "daemon/mixer",
          "daemon/mixer/bed", "daemon/mixer/shaping", "daemon/scene", "daemon/scene/hearing",
          "daemon/scene/records", "daemon/media", "daemon/sandbox", "daemon/decode", "daemon/base"]

# Each stack lists folders from the top down. A file may include from its own folder, and from the folders
# that come after that one in a stack. A new folder needs a place here.
STACKS = [
    DAEMON + PROTOCOL,
    ["client-lib/src/api", "client-lib/src/replica", "client-lib/src/replica/link", "client-lib/src/model",
     "client-lib/src/model/records", "client-lib/src/model/loaded", "client-lib/src/model/base",
     "client-lib/include"] + PROTOCOL,
    ["client-lib/foleyctl", "client-lib/include"] + PROTOCOL,
    ["client-lib/redirect", "protocol/base"],
    ["client-lib/alsa", "client-lib/include"],
    ["client-lib/examples", "client-lib/include"],
    [f"client-lib/openal/{name}" for name in ("api", "playback", "efx", "records", "base")] +
    ["client-lib/include"] + PROTOCOL,
]

# Each rule gives a pattern of files, a pattern of outside headers that those files must not include, even
# through another header, and the reason.
BANS = [
    # Those two folders share daemon/base/openal.h. AL/efx-presets.h holds only numbers, and no functions.
    # The table of effects takes only numbers from AL/efx.h.
    (r"(?!client-lib/openal/|daemon/(mixer/|output/|base/openal\.h)|protocol/wire/effects\.c)",
     r"AL/(?!efx-presets\.h)",
     "only daemon/mixer and daemon/output may use OpenAL"),
    (r"daemon/scene/", r"uv\.h|uv/", "the scene must not use libuv"),
    (r"daemon/scene/", r"(sys/)?time\.h", "the scene must not read a clock"),
]

# For each source file, what it includes: a path in the tree, or the name of an outside header.
Includes = dict[str, list[str]]


def read_includes(path: Path) -> Iterator[str]:
    for quote, name in re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', path.read_text(), re.MULTILINE):
        folders = ([path.parent] if quote == '"' else []) + [Path("."), Path("client-lib/include")]
        yield next((os.path.normpath(folder / name) for folder in folders if (folder / name).is_file()), name)


def check_layers(includes: Includes) -> Iterator[str]:
    for path, headers in includes.items():
        folder = os.path.dirname(path)
        allowed = {below for stack in STACKS if folder in stack for below in stack[stack.index(folder):]}
        if not allowed:
            yield f"{path}: {folder} is not a known folder; give it a layer in tests/lint/includes.py"
            continue
        for header in headers:
            if os.path.isfile(header) and os.path.dirname(header) not in allowed:
                yield f"{path}: includes {header}, but {os.path.dirname(header)} is not below {folder}"


def check_circles(includes: Includes) -> Iterator[str]:
    """A module is x.c together with x.h. No module may include itself by way of others."""
    uses: dict[str, dict[str, str]] = {}
    for path, headers in includes.items():
        module = os.path.splitext(path)[0]
        for header in headers:
            if header in includes and os.path.splitext(header)[0] != module:
                uses.setdefault(module, {})[os.path.splitext(header)[0]] = f"{path} includes {header}"
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            # Removing the steps of this circle lets the next search find another.
            steps = [uses[module].pop(used) for module, used in zip(circle, circle[1:])]
            yield "include circle:\n    " + "\n    ".join(steps)


def check_bans(includes: Includes) -> Iterator[str]:
    for path in includes:
        # For everything that the file reaches, this holds the shortest chain of includes that leads to it.
        chains = {path: path}
        queue = [path]
        for source in queue:
            for header in includes.get(source, []):
                if header not in chains:
                    chains[header] = f"{chains[source]} -> {header}"
                    queue.append(header)
        for files, headers, reason in BANS:
            banned = [header for header in chains if re.match(headers, header)]
            if banned and re.match(files, path):
                yield f"{chains[banned[0]]}: {reason}"


def main() -> int:
    paths = [path for top in ("daemon", "client-lib", "protocol") for path in Path(top).rglob("*.[ch]")]
    includes = {str(path): list(read_includes(path)) for path in sorted(paths)}
    mistakes = [*check_layers(includes), *check_circles(includes), *check_bans(includes)]
    if not includes:
        mistakes.append("there are no sources here; run this from the top of the tree")
    for mistake in mistakes:
        print(mistake, file=sys.stderr)
    return 1 if mistakes else 0


if __name__ == "__main__":
    sys.exit(main())
