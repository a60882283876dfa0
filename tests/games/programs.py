"""The programs that check.py runs, and the sounds that it makes for them."""
import shutil
import subprocess
import wave
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass
class Program:
    name: str
    command: str  # It runs in make_files's folder. $PRIVATE is the root of the unpacked packages.
    layer: str  # "openal", "sdl" or "alsa". This decides how its sound is recorded without Foley.
    is_exact: bool = True  # False if it times or picks its sounds differently on each run.
    loading_s: float = 0  # Its first sound may come while it loads, and up to this long before the rest.


PROGRAMS = [
    Program("aplay", "aplay -q stereo.wav", "alsa"),
    # It drains the device after each phrase, which takes no time in the reference.
    Program("speaker-test", "speaker-test -c 2 -t wav -l 8 -W $PRIVATE/usr/share/sounds/alsa", "alsa",
            is_exact=False),
    Program("love-seek", "love . seek", "openal"),
    Program("love-filters", "love . filters", "openal"),
    Program("love-reverb", "love . reverb", "openal"),
    Program("love-echo", "love . echo", "openal"),
    Program("supertux2", "supertux2 --renderer sdl -g 320x240", "openal"),
    Program("openarena",
            "openarena +set s_useOpenAL 1 +set s_alCapture 0 +set net_enabled 0 +set r_mode -1 "
            "+set r_customwidth 160 +set r_customheight 120 +set r_fullscreen 0 +set com_introplayed 1 "
            "+set s_muteWhenUnfocused 0 +set com_maxfps 30 +set cl_renderer opengl1 +set r_picmip 4 "
            "+set s_volume 0.3 +demo demo088-test1",
            "openal", is_exact=False, loading_s=3),
    # Its sound effects are off, because SDL's file driver runs slow and so moves them against the music.
    Program("chocolate-doom",
            "chocolate-doom -iwad freedoom1.wad -geometry 320x200 -nogui -nomouse -nodraw -nosfx "
            "-playdemo demo1",
            "sdl", is_exact=False),
]

MELODY_RATE = 44100


def melody(seed: int) -> np.ndarray:
    """Half a minute of bright notes that never repeat, with gaps in which an effect's tail can be heard."""
    random = np.random.default_rng(seed)
    notes = []
    while sum(map(len, notes)) < 30 * MELODY_RATE:
        time_s = np.arange(int(random.uniform(0.2, 0.45) * MELODY_RATE)) / MELODY_RATE
        hz = 110 * 2 ** (random.integers(0, 30) / 12)
        tone = sum(np.sin(2 * np.pi * hz * n * time_s) / n for n in range(1, int(12000 / hz)))
        notes.append(0.25 * tone * np.minimum(time_s * 200, 1) * np.exp(-10 * time_s))
    return np.concatenate(notes)[:30 * MELODY_RATE]


def write_wav(path: Path, channels: list[np.ndarray]) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, MELODY_RATE, 0, "NONE", ""))
        file.writeframes((np.stack(channels, axis=1) * 32767).astype("<i2").tobytes())


def make_files(folder: Path) -> None:
    shutil.copytree(Path(__file__).parent / "love", folder)
    left, right = melody(1), melody(2)
    write_wav(folder / "melody.wav", [left])
    write_wav(folder / "stereo.wav", [left, right / 2])
    subprocess.run(["oggenc", "--quiet", "stereo.wav", "-o", "melody.ogg"], cwd=folder, check=True)
