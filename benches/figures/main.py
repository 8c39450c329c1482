"""Measures the figures of the README, each beside its peer or baseline."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import frame
import meshing
import shots
from command import ROOT, Command, Unsound

FRAMES: str = "cargo bench --locked --bench frames --"
# The parts that a Rust benchmark measures: what each gives, its folder and its command.
IN_RUST: dict[str, tuple[str, str, str]] = {
    "walk": ("A walk through a level, against tessellating each frame anew", ".", f"{FRAMES} walk"),
    "unseen": ("That walk with occlusion and prefiltering, and facing a wall", ".", f"{FRAMES} unseen"),
    "instances": ("2,500 instances of a rock, against 25", ".", f"{FRAMES} instances"),
    "packs": ("The first view from a pack, against none", ".", f"{FRAMES} packs"),
    "dicing": ("Ground with three layers, against uniform dicing", ".", f"{FRAMES} dicing"),
    "holes": ("The level with 1,000 bullet holes, against none", ".", f"{FRAMES} holes"),
    "collision": ("A player's capsule sweep, against parry3d", ".", f"{FRAMES} collision"),
    "rays": ("Rays, against parry3d", ".", "cargo bench --locked --bench rays"),
    "bytes": ("The cache's bytes a triangle", ".", f"{FRAMES} bytes"),
    "bevy": (
        "The level with 500 moving props in Bevy, against the bare tessellator",
        "integrations/bevy",
        "cargo --config measure.toml run --locked --example level -- --measure",
    ),
}
TITLES: dict[str, str] = {
    "delatin": "Meshing, against Delatin",
    "llvmpipe": "A whole frame, against llvmpipe drawing the finished mesh",
} | {name: title for name, (title, _, _) in IN_RUST.items()}


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benches/figures/run",
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:<11}{title}" for name, title in TITLES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="what to measure (default: every part)")
    add("--rounds", type=int, default=3, help="turns for each side, against Delatin and llvmpipe (default: 3)")
    add("--binary", type=Path, help="the basrelief command to set beside those two (default: a release build)")
    add("--maps", type=Path, nargs="+", metavar="MAP", help="height maps to mesh (default: those in data)")
    add("--tolerance", type=float, default=0.02, help="for meshing, as a share of the relief (default: 0.02)")
    add("--efforts", nargs="+", choices=meshing.EFFORTS, default=meshing.EFFORTS, help="(default: all)")
    add("--floor", type=Path, nargs=2, metavar=("HEIGHTS", "COLORS"), help="maps for the floor that is drawn")
    add("--terrain", type=Path, nargs=2, metavar=("HEIGHTS", "COLORS"), help="maps for the terrain that is drawn")
    add("--pictures", type=Path, metavar="FOLDER", help="keep both renderers' pictures there")
    flags: argparse.Namespace = parser.parse_args()
    if unknown := [part for part in flags.parts if part not in TITLES]:
        parser.error(f"there is no part {unknown[0]}; choose from {', '.join(TITLES)}")
    if flags.rounds < 1 or not 0 < flags.tolerance < 1:
        parser.error("--rounds must be at least 1, and --tolerance between 0 and 1")
    return flags


def measure(part: str, flags: argparse.Namespace, work: Path) -> None:
    if part in IN_RUST:
        _, folder, line = IN_RUST[part]
        subprocess.run(line.split(), cwd=ROOT / folder, check=True)
        return
    command: Command = Command(flags.binary.resolve()) if flags.binary else Command.build()
    if part == "delatin":
        meshing.compare(command, flags.maps or meshing.own_maps(), flags.tolerance, flags.efforts, flags.rounds, work)
    else:
        scenes: list[shots.Shot] = [shots.floor(flags.floor, work), shots.terrain(flags.terrain, work)]
        frame.compare(command, scenes, flags.rounds, work, flags.pictures)


def main() -> None:
    flags: argparse.Namespace = parse_flags()
    failed: list[str] = []
    for part in flags.parts or TITLES:
        print(f"\n## {TITLES[part]}\n")
        try:
            with tempfile.TemporaryDirectory() as work:
                measure(part, flags, Path(work))
        except (Unsound, OSError, subprocess.CalledProcessError) as error:
            print(f"error: {error}", file=sys.stderr)
            failed.append(part)
    if failed:
        sys.exit(f"no figures from: {', '.join(failed)}")


if __name__ == "__main__":
    main()
