"""Runs each program without Foley and under "foleyctl run", where it restarts the daemon and later kills
it. It checks that the sound is the same before and after the kill, and that it goes on at the right place.

Usage, from the top of the tree: check.py BUILD_FOLDER [PART_OF_A_NAME...]
The logs and recordings of a program that fails are kept.
"""
import shutil
import sys
import tempfile
from pathlib import Path

from measures import Sound, compare, spoiled_copies
from programs import PROGRAMS, Program, make_files
from recording import Failure, Recording, Stage, record_reference, record_through_foley, screen

PIECE_S = 4
# A killed daemon takes its effects' tails with it, so the piece after the kill starts this much later.
SETTLE_S = 0.7
LONGEST_GAP_S = 1.5
# A stream of queued buffers cannot run on past its queue, and a game times its own sounds by its frames.
PLACE_TOLERANCE_S = 0.15


def check_measures(program: Program, reference: Sound) -> None:
    """A measure proves nothing about a program unless it can fail on that program's sound."""
    start_s = reference.onset_s() + program.loading_s
    for name, spoiled in spoiled_copies(reference.part(start_s, PIECE_S)).items():
        comparison = compare(spoiled, reference, start_s - 0.1, start_s + 0.2, program.is_exact)
        if name not in comparison.faults(program.is_exact):
            raise Failure(f'the measure "{name}" does not notice a spoiled copy of this sound')


def judge(program: Program, reference: Sound, heard: Recording) -> list[str]:
    """Prints the figures, and returns the names of those that are out of bounds."""
    # The reference is searched only near the right place, because music repeats itself.
    expected_s = reference.onset_s() + heard.before.seconds() - heard.before.onset_s() - PIECE_S
    before = compare(heard.before.part(heard.before.seconds() - PIECE_S, PIECE_S), reference,
                     expected_s - 1 - program.loading_s, expected_s + 1 + program.loading_s, program.is_exact)
    start_s = heard.after.onset_s() + SETTLE_S
    gap_s = max(heard.outage_s, 0) + heard.after.onset_s()
    expected_s = before.place_s + PIECE_S + gap_s + SETTLE_S
    after = compare(heard.after.part(start_s, PIECE_S), reference, expected_s - 1, expected_s + 1,
                    program.is_exact)
    # It may go on from where it was cut off, or from where it would be by now, or from between the two.
    ahead_s = after.place_s - expected_s
    in_place = -gap_s - PLACE_TOLERANCE_S <= ahead_s <= PLACE_TOLERANCE_S
    print(f"      before the kill: {before}; {heard.voices} voices\n      after the kill:  {after}\n"
          f"      silent for {gap_s:.2f} s, and then {ahead_s:+.2f} s from where it would have been")
    return ([f"{fault} before" for fault in before.faults(program.is_exact)] +
            [f"{fault} after" for fault in after.faults(program.is_exact)] +
            ["place"] * (not in_place) + ["gap"] * (gap_s > LONGEST_GAP_S) + ["voices"] * (heard.voices == 0))


def check(program: Program, stage: Stage) -> bool:
    print(f"      {program.name}", flush=True)
    folder = Path(tempfile.mkdtemp(prefix=f"foley-{program.name}-"))
    try:
        reference = record_reference(program, stage, folder / "without")
        check_measures(program, reference)
        faults = judge(program, reference, record_through_foley(program, stage, folder / "with"))
    except Failure as failure:
        faults = [str(failure)]
    if faults:
        print(f"FAIL  {program.name}: {', '.join(faults)}; see {folder}", flush=True)
        return False
    print(f"ok    {program.name}", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    return True


def main(programs: list[Program]) -> int:
    chosen = [each for each in programs if any(word in each.name for word in sys.argv[2:] or [""])]
    if not chosen:
        sys.exit("The programs are " + ", ".join(each.name for each in programs))
    with tempfile.TemporaryDirectory(prefix="foley-games-") as folder, screen() as display:
        stage = Stage(Path(sys.argv[1]).resolve(), Path(folder) / "files", display)
        make_files(stage.files)
        return 0 if all([check(program, stage) for program in chosen]) else 1


if __name__ == "__main__":
    sys.exit(main(PROGRAMS))
