#!/usr/bin/env bash
# Runs the C# tests on Mono and on .NET, and then dotnet format's checks. Each run ends in a line with its totals.
# "make check-csharp" builds what this needs. Usage: check.sh [WORD], where WORD picks the tests that have it in their name.
set -euo pipefail
dotnet=client-lib/csharp/dotnet.sh
mono=build/csharp/mono
mkdir -p $mono
tests/csharp/describe_header.py client-lib/include/foley.h >build/csharp/header.txt

echo "The C# binding on Mono:"
compile() {
    mcs -langversion:7.2 -warnaserror -optimize -reference:System.Numerics "$@"
}
compile -target:library -unsafe -out:$mono/Foley.dll -doc:$mono/Foley.xml -recurse:'client-lib/csharp/Foley/*.cs'
compile -reference:$mono/Foley.dll -out:$mono/Example.exe client-lib/csharp/Example/*.cs
compile -reference:$mono/Foley.dll,$mono/Example.exe -out:$mono/Tests.exe tests/csharp/*.cs
ln -sf ../../libfoley.so $mono
mono $mono/Tests.exe "$@"

if ! $dotnet --find; then
    printf '%s\n' "So the C# binding is not tested on .NET." "0 passed, 0 failed, 1 skipped"
    exit 0
fi
echo "The C# binding on .NET:"
$dotnet build/csharp/bin/Tests/release/Tests.dll "$@"
if [ $# -eq 0 ]; then
    $dotnet format tests/csharp/All.sln --verify-no-changes --no-restore --severity warn
    echo "ok    dotnet format"
fi
