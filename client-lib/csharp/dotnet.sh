#!/usr/bin/env bash
# Runs dotnet with these arguments, so that it asks no server for anything and leaves no process behind. If the system
# has no .NET SDK, this installs conda-forge's in build/dotnet. With --find it only says, by its status, if there is one.
set -eu
build=$(realpath -m "$(dirname "$0")/../../build")
own=$build/dotnet/lib/dotnet

has_sdk() {
    command -v dotnet >/dev/null && [ -d "$(dirname "$(realpath "$(command -v dotnet)")")/sdk" ]
}

if ! has_sdk; then
    if [ ! -x "$own/dotnet" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "There is no .NET SDK, and no micromamba to install one with." >&2
            exit 127
        fi
        # SDK 8 can build for .NET Standard 2.1 with nothing more to download.
        micromamba create --quiet --yes --prefix "$build/dotnet" --override-channels --channel conda-forge dotnet-sdk=8 >&2
    fi
    export DOTNET_ROOT=$own PATH=$own:$PATH
fi
[ "${1-}" != --find ] || exit 0

export DOTNET_CLI_HOME=$build/csharp/home DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1
export DOTNET_SKIP_FIRST_TIME_EXPERIENCE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=0 DOTNET_ADD_GLOBAL_TOOLS_TO_PATH=0
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1 MSBuildEnableWorkloadResolver=false
export DOTNET_CLI_USE_MSBUILD_SERVER=0 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
# Without the first, .NET needs libicu. The second keeps it from making sockets in /tmp for debuggers.
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_EnableDiagnostics=0
mkdir -p "$DOTNET_CLI_HOME"
exec dotnet "$@"
