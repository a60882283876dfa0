#!/usr/bin/env python3
"""Prints what foley.h declares, one fact a line, for HeaderTests.cs to compare with the binding.

The names come from the header's text. The sizes, offsets, values and defaults come from the C compiler.
Usage: describe_header.py FOLEY_H
"""
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

CSHARP_TYPES = {"int32_t": "int", "uint32_t": "uint", "int64_t": "long", "uint64_t": "ulong", "char": "byte",
                "size_t": "UIntPtr"}
NUMBERS = {"int", "uint", "long", "ulong", "float", "double"}
CALLBACK = r"(\w+) \(\*(\w+)\)\(([^)]*)\)"
ENUM = r"(?:typedef )?enum (\w*) ?\{(.*?)\} ?\w*;"
STRUCT = r"typedef struct (\w+) \{(.*?)\} \w+;"


def say(words: str, number: str = "") -> str:
    """Returns a C statement that prints the words, with the value of `number` in place of a # in them."""
    return f'printf("{words.replace("#", "%.9g")}\\n"{f", (double)({number})" if number else ""});'


class Header:
    def __init__(self, source: str) -> None:
        self.initialisers = set(re.findall(r"#define (FOLEY_\w+_INIT)\b", source))
        code = re.sub(r"/\*.*?\*/|^#(\\\n|[^\n])*", " ", source, flags=re.DOTALL | re.MULTILINE)
        self.code = " ".join(code.replace("const ", "").split())
        self.enums = {name for name, _ in re.findall(ENUM, self.code)}

    def type_of(self, declaration: str) -> str:
        base = re.findall(r"\w+", declaration)[0]
        return ("int" if base in self.enums else CSHARP_TYPES.get(base, base)) + "*" * declaration.count("*")

    def signature(self, result: str, name: str, parameters: str) -> str:
        listed = [f"{self.type_of(one)} {one.split()[-1].lstrip('*')}"
                  for one in parameters.split(",") if one != "void"]
        return f"{self.type_of(result)} {name}({', '.join(listed)})"

    def take_callbacks(self) -> Iterator[str]:
        """Describes each pointer to a function, and leaves a plain pointer in its place."""
        for result, name, parameters in re.findall(CALLBACK, self.code):
            yield say("callback " + self.signature(result, name + "_callback", parameters))
        self.code = re.sub(CALLBACK, r"IntPtr \2", self.code)

    def describe_enums(self) -> Iterator[str]:
        for enum, body in re.findall(ENUM, self.code):
            names = re.findall(r"FOLEY_\w+(?= *[,=]| *$)", body)
            prefix = os.path.commonprefix(names).rpartition("_")[0] + "_"
            for name in names:
                member = name.removeprefix(prefix).removeprefix("ERROR_").title().replace("_", "")
                yield say(f"value {enum or 'constant'}.{member} = #", name)

    def describe_structs(self) -> Iterator[str]:
        for struct, body in re.findall(STRUCT, self.code):
            yield say(f"struct {struct} of # bytes", f"sizeof({struct})")
            initialiser = struct.upper() + "_INIT"
            for declaration in body.split(";")[:-1]:
                base, names = declaration.split(maxsplit=1)
                for declarator in names.split(","):
                    kind, name = self.type_of(f"{base} {declarator}"), re.findall(r"\w+", declarator)[0]
                    kind += "[]" if "[" in declarator else ""
                    yield say(f"field {kind} {struct}.{name} at #", f"offsetof({struct}, {name})")
                    parts = [".x", ".y", ".z"] if kind == "foley_vec3" else [""] if kind in NUMBERS else []
                    for part in parts if initialiser in self.initialisers else []:
                        yield say(f"default {struct}.{name}{part} #", f"({struct}){initialiser}.{name}{part}")

    def describe_functions(self) -> Iterator[str]:
        for result, name, parameters in re.findall(r"(\w+ \**)(foley_\w+)\(([^)]*)\);", self.code):
            yield say("function " + self.signature(result, name, parameters))


def main() -> None:
    path = Path(sys.argv[1]).resolve()
    header = Header(path.read_text())
    statements = [*header.take_callbacks(), *header.describe_enums(), *header.describe_structs(),
                  *header.describe_functions()]
    program = "\n".join([f'#include "{path}"', "#include <stdio.h>", "int main(void) {", *statements, "}"])
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", "-x", "c", "-", "-o", f"{folder}/describe"], input=program.encode(), check=True)
        subprocess.run([f"{folder}/describe"], check=True)


if __name__ == "__main__":
    main()
