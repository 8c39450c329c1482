"""Fails if the source files of a Rust crate import each other in a cycle. The arguments are crate roots."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Name = tuple[str, ...]

USE: re.Pattern[str] = re.compile(r"^\s*(pub\S*(?: \S+\))?\s+)?use ([^;]+);", re.MULTILINE)


def modules(file: Path, name: Name) -> Iterator[tuple[Name, Path, str]]:
    """A module and those below it, each with its code, less comments and tests."""
    code = re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", re.sub(r"//.*|pub\(in [^)]*\)(?! use)", "", file.read_text()))[0]
    yield name, file, code
    for child in re.findall(r"^(?:pub\S*)?\s*mod (\w+);", code, re.MULTILINE):
        flat = file.parent / f"{child}.rs"
        yield from modules(flat if flat.exists() else file.parent / child / "mod.rs", (*name, child))


def paths(tree: str) -> Iterator[str]:
    """The paths of a `use` tree, without its braces."""
    group = re.search(r"([\w:]*)\{([^{}]*)\}", tree)
    if group is None:
        yield from filter(None, map(str.strip, tree.split(",")))
    else:
        spread = ",".join(group[1] + part for part in paths(group[2]))
        yield from paths(tree[: group.start()] + spread + tree[group.end() :])


def absolute(module: Name, path: str) -> Name:
    """The path of another crate comes out below `module`, and so counts as that module itself."""
    for step in path.split(" as ")[0].split("::"):
        module = {"crate": (), "self": module, "super": module[:-1]}.get(step, (*module, step))
    return module


def find_cycle(root: Path) -> list[Path] | None:
    files: dict[Name, Path] = {}
    exports: dict[Name, Name] = {}
    imports: dict[Name, list[Name]] = {}
    for name, file, code in modules(root, ()):
        files[name] = file
        imports[name] = [absolute(name, path) for path in re.findall(r"\b(?:crate|super)(?:::\w+)+", USE.sub("", code))]
        for is_public, tree in USE.findall(code):
            for path in paths(tree):
                if is_public:
                    exports[(*name, re.split("::| as ", path)[-1])] = absolute(name, path)
                else:
                    imports[name].append(absolute(name, path))

    def home(item: Name) -> Name:
        """The module that defines an item, behind any re-exports."""
        source = exports.get(item, item)
        return item if item in files else home(item[:-1] if source == item else source)

    graph = {files[name]: {files[home(item)] for item in items} - {files[name]} for name, items in imports.items()}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return None


if __name__ == "__main__":
    for cycle in filter(None, (find_cycle(Path(root)) for root in sys.argv[1:])):
        sys.exit("these files import each other: " + " -> ".join(map(str, cycle)))
