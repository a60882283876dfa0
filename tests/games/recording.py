"""Runs one program in a folder of its own, where it can reach no sound server and none of the user's
settings, and records its sound."""
import contextlib
import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from measures import Sound, read_raw, read_wav
from programs import Program

Process = subprocess.Popen[bytes]

TIMEOUT_S = 120
# How much sound is recorded before the daemon is killed, and after. The reference must be longer than both.
BEFORE_S, AFTER_S, REFERENCE_S = 5, 5, 14


class Failure(Exception):
    pass


@dataclass
class Stage:
    """What the runs of all programs share."""
    build: Path
    files: Path
    display: str


@dataclass
class Recording:
    before: Sound  # up to the kill
    after: Sound  # from the start of the next daemon
    outage_s: float  # the time between the two, by the wall clock
    voices: int


@contextlib.contextmanager
def screen() -> Iterator[str]:
    """Starts an X server that has no monitor, and gives its name."""
    command = "Xvfb -displayfd 1 -screen 0 640x480x24 -nolisten tcp -noreset".split()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield ":" + server.stdout.readline().strip()
        finally:
            server.terminate()


def environment(stage: Stage, home: Path) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(home), "XDG_RUNTIME_DIR": str(home),
            "DISPLAY": stage.display,
            "FOLEY_SOCKET": f"{home}/socket", "PULSE_SERVER": f"unix:{home}/no-server", "LANG": "C.UTF-8",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:", "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
            "LP_NUM_THREADS": "1", "PRIVATE": os.path.abspath("build/private/root")}


@contextlib.contextmanager
def running(command: str, stage: Stage, home: Path, more: dict[str, str]) -> Iterator[Process]:
    with open(home / "log", "wb") as log, subprocess.Popen(
            "exec " + command, shell=True, cwd=stage.files, env=environment(stage, home) | more,
            stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def await_sound(read: Callable[[], Sound], seconds: float, process: Process) -> Sound:
    """Waits until there is so much sound, not counting the silence before it."""
    for _ in range(TIMEOUT_S * 4):
        status, sound = process.poll(), read()
        if sound.seconds() - sound.onset_s() >= seconds:
            return sound
        if status is not None:
            raise Failure(f"it ended early, with status {status}")
        time.sleep(0.25)
    raise Failure(f"it has not made {seconds} s of sound in {TIMEOUT_S} s")


def record_reference(program: Program, stage: Stage, home: Path) -> Sound:
    """Each layer has a driver of its own that writes a file. OpenAL gets a resampler as good as foleyd's."""
    home.mkdir()
    path = home / "reference"
    (home / ".alsoftrc").write_text(
        f"drivers=wave\nfrequency=48000\nchannels=stereo\nsample-type=float32\nperiod_size=256\n"
        f"resampler=bsinc12\n[wave]\nfile={path}\n")
    (home / ".asoundrc").write_text(
        f'pcm.!default {{ type plug slave {{ channels 2 format S16_LE pcm {{\n'
        f'type file slave.pcm null format wav file "{path}" }} }} }}\n')
    more = {"SDL_AUDIODRIVER": "disk" if program.layer == "sdl" else "dummy", "SDL_DISKAUDIOFILE": str(path)}

    def read() -> Sound:
        if program.layer == "sdl" and path.exists():
            return read_raw(path.read_bytes(), 44100, 16)
        return read_wav(path)

    length_s = REFERENCE_S + 2 * program.loading_s
    with running(program.command, stage, home, more) as process:
        sound = await_sound(read, length_s, process)
    return sound.part(0, sound.onset_s() + length_s)


def foleyctl(stage: Stage, home: Path, *words: str) -> str:
    outcome = subprocess.run([stage.build / "foleyctl", *words], env=environment(stage, home),
                             capture_output=True, text=True)
    if outcome.returncode != 0:
        raise Failure(outcome.stderr.strip())
    return outcome.stdout


def daemon_id(stage: Stage, home: Path) -> int:
    return int(json.loads(foleyctl(stage, home, "status", "--json"))["pid"])


def record_through_foley(program: Program, stage: Stage, home: Path) -> Recording:
    """The daemon is the one that "foleyctl run" starts, and starts again. The restart falls within the
    sound that is compared before the kill."""
    mix, first_mix = home / "mix.wav", home / "first-mix.wav"
    (home / ".config/foley").mkdir(parents=True)
    (home / ".config/foley/foley.conf").write_text(f"output = file:{mix}\nrest = never\n")
    command = f"'{stage.build}/foleyctl' run --name game -- {program.command}"
    with running(command, stage, home, {}) as process:
        try:
            await_sound(lambda: read_wav(mix), program.loading_s + BEFORE_S / 2, process)
            foleyctl(stage, home, "restart")
            await_sound(lambda: read_wav(mix), program.loading_s + BEFORE_S, process)
            voices = len(json.loads(foleyctl(stage, home, "voices", "game", "--json")))
            mix.rename(first_mix)
            os.kill(daemon_id(stage, home), signal.SIGKILL)
            killed_s = time.monotonic()
            await_sound(lambda: read_wav(mix), AFTER_S, process)
            passed_s, after = time.monotonic() - killed_s, read_wav(mix)
        finally:
            with contextlib.suppress(Failure, OSError):
                os.kill(daemon_id(stage, home), signal.SIGTERM)
    return Recording(read_wav(first_mix), after, passed_s - after.seconds(), voices)
