"""Compares a piece of a program's sound through Foley with the reference, its sound without Foley."""
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

HOP_S = 0.01
WINDOW_S = 0.04
# A program that times its sounds by its own clock may slip by SLIP_HOPS, differently in each STRETCH_HOPS.
STRETCH_HOPS, SLIP_HOPS = 100, 8
SILENCE = 0.002
THIRD_OCTAVES_HZ = 100 * 2 ** (np.arange(22) / 3)


@dataclass
class Sound:
    samples: np.ndarray  # a row for each frame, and a column for each of two speakers
    rate: float

    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def part(self, start_s: float, length_s: float) -> "Sound":
        start = max(round(start_s * self.rate), 0)
        return Sound(self.samples[start:start + round(length_s * self.rate)], self.rate)

    def onset_s(self) -> float:
        """When the first sound comes, or the length if there is none."""
        loud = np.flatnonzero(np.abs(self.samples).max(axis=1) > SILENCE)
        return float(loud[0] / self.rate) if len(loud) else self.seconds()


def read_wav(path: Path) -> Sound:
    """Reads 16-bit or float stereo. The file may still be growing, so its header's lengths are ignored."""
    data = path.read_bytes() if path.exists() else b""
    if b"data" not in data[:200]:
        return Sound(np.zeros((0, 2)), 48000)
    channels, rate, _, _, bits = struct.unpack_from("<HIIHH", data, data.index(b"fmt ") + 10)
    assert channels == 2, f"{path} is not stereo"
    return read_raw(data[data.index(b"data") + 8:], rate, bits)


def read_raw(data: bytes, rate: int, bits: int) -> Sound:
    samples = np.frombuffer(data, "<i2" if bits == 16 else "<f4", len(data) // (bits // 4) * 2)
    return Sound(samples.reshape(-1, 2) / (32768 if bits == 16 else 1), rate)


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + 1e-12)


def band_powers(sound: Sound) -> np.ndarray:
    """The power in each third of an octave, every HOP_S, indexed by time, speaker and band."""
    size = round(WINDOW_S * sound.rate)
    starts = (np.arange(0, sound.seconds() - WINDOW_S - HOP_S, HOP_S) * sound.rate).astype(int)
    windows = sound.samples[starts[:, None] + np.arange(size)].transpose(0, 2, 1) * np.hanning(size)
    power = np.abs(np.fft.rfft(windows) / size) ** 2
    return np.add.reduceat(power, np.round(THIRD_OCTAVES_HZ * WINDOW_S).astype(int), axis=2)[:, :, :-1]


def changes(powers: np.ndarray) -> np.ndarray:
    """How each band rises and falls about its own mean, scaled so that a sound's product with itself is 1."""
    loudness = powers ** 0.25
    loudness = loudness - loudness.mean(axis=0)
    return loudness.ravel() / (np.linalg.norm(loudness) + 1e-12)


def pitch_cents(sound: Sound, reference: Sound) -> int:
    """How far the fine spectrum must be moved to match the reference's best, up to a semitone either way."""
    grid_hz = 200 * 2 ** (np.arange(5000) / 1200)
    spectra = []
    for each in sound, reference:
        power = (np.abs(np.fft.rfft(each.samples.T * np.hanning(len(each.samples)))) ** 2).sum(axis=0)
        fine = np.interp(grid_hz, np.fft.rfftfreq(len(each.samples), 1 / each.rate), power) ** 0.25
        spectra.append(fine - np.convolve(fine, np.ones(101) / 101, "same"))
    return int(np.argmax(np.correlate(spectra[0], spectra[1][100:-100]))) - 100


@dataclass
class Comparison:
    place_s: float  # where in the reference the piece fits best
    likeness: float  # 1 if each band rises and falls just as there, and about 0 for unrelated sound
    level_db: float  # the greater difference of the two speakers' levels
    spectrum_db: float  # the greatest difference of an octave's level
    pitch_cents: int
    dropped: float  # the share of moments that are 15 dB or more too quiet

    def __str__(self) -> str:
        return (f"likeness {self.likeness:.2f}, level {self.level_db:+.1f} dB, "
                f"spectrum {self.spectrum_db:+.1f} dB, pitch {self.pitch_cents:+} cents, "
                f"dropped {self.dropped:.0%}")

    def faults(self, is_exact: bool) -> list[str]:
        likeness, level_db, spectrum_db, dropped = (0.9, 1, 2, 0.02) if is_exact else (0.65, 1.5, 3, 0.05)
        checks = {"likeness": self.likeness >= likeness, "level": abs(self.level_db) <= level_db,
                  "spectrum": abs(self.spectrum_db) <= spectrum_db, "pitch": abs(self.pitch_cents) <= 5,
                  "dropped": self.dropped <= dropped}
        return [name for name, passed in checks.items() if not passed]


def greatest(differences: np.ndarray) -> float:
    return float(max(differences, key=abs, default=np.inf))


def best_fit(ours: np.ndarray, whole: np.ndarray, first: int, last: int) -> int:
    """The hop of `whole`, from first to last, at which `ours` starts."""
    pattern = changes(ours)
    return max(range(max(first, 0), min(last, len(whole) - len(ours)) + 1),
               key=lambda at: pattern @ changes(whole[at:at + len(ours)]))


def counterpart(ours: np.ndarray, whole: np.ndarray, start: int, slip: int) -> np.ndarray:
    stretches = []
    for offset in range(0, len(ours), STRETCH_HOPS):
        stretch = ours[offset:offset + STRETCH_HOPS]
        at = best_fit(stretch, whole, start + offset - slip, start + offset + slip)
        stretches.append(whole[at:at + len(stretch)])
    return np.concatenate(stretches)


def compare(piece: Sound, reference: Sound, earliest_s: float, latest_s: float, is_exact: bool) -> Comparison:
    """Finds where the piece starts in the reference, between two times, and measures it against that part."""
    earliest_s = max(earliest_s, 0)
    ours = band_powers(piece)
    whole = band_powers(reference.part(earliest_s, latest_s - earliest_s + piece.seconds()))
    start = best_fit(ours, whole, 0, len(whole))
    theirs = counterpart(ours, whole, start, 0 if is_exact else SLIP_HOPS)
    place_s = earliest_s + start * HOP_S
    levels = [decibels(each.sum(axis=(0, 2))) for each in (ours, theirs)]
    octaves = [decibels(each.sum(axis=(0, 1)).reshape(-1, 3).sum(axis=1)) for each in (ours, theirs)]
    moments = [decibels(each.sum(axis=(1, 2))) for each in (ours, theirs)]
    return Comparison(
        place_s, changes(ours) @ changes(theirs), greatest(levels[0] - levels[1]),
        greatest((octaves[0] - octaves[1])[octaves[1] > octaves[1].max() - 40]),
        pitch_cents(piece, reference.part(place_s, piece.seconds())),
        float(np.mean((moments[0] < moments[1] - 15) & (moments[1] > moments[1].max() - 30))))


def spoiled_copies(piece: Sound) -> dict[str, Sound]:
    """For each measure, the piece with a fault that this measure must notice."""
    samples, rate = piece.samples, piece.rate
    spectrum = np.fft.rfft(samples, axis=0)
    spectrum[np.fft.rfftfreq(len(samples), 1 / rate) > 1200] /= 2
    is_in_gap = np.arange(len(samples)) / rate % 0.5 < 0.2
    return {"likeness": Sound(samples[::-1], rate), "level": Sound(samples * [1, 0.7], rate),
            "spectrum": Sound(np.fft.irfft(spectrum, axis=0), rate), "pitch": Sound(samples, rate * 1.006),
            "dropped": Sound(samples * ~is_in_gap[:, None], rate)}
