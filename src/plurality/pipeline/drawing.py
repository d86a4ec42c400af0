"""Files that are drawn from a study's cells, and the stamp that says what they were drawn from."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from plurality.pipeline.files import file_digest, link, read_sealed, write_sealed


@dataclass(frozen=True)
class Drawing:
    results: Path
    stamp: Path
    """Lists the files, by their paths from `results`, each with its digest."""
    key: str

    def is_current(self) -> bool:
        drawn = read_sealed(self.stamp)
        return (
            drawn is not None
            and drawn["key"] == self.key
            and all(file_digest(self.results / name) == content for name, content in drawn["files"].items())
        )

    def move_in(self, draft: Path, paths: Iterable[Path]) -> None:
        """Put `paths`, which lie in `draft`, in the place of the last drawing's files."""
        files = {}
        for path in sorted(paths):
            name = path.relative_to(draft).as_posix()
            if path.is_dir():
                (self.results / name).mkdir(parents=True, exist_ok=True)
            else:
                files[name] = file_digest(path)
        earlier = (read_sealed(self.stamp) or {"files": {}})["files"]
        write_sealed(self.stamp, {"key": None, "files": earlier | files})
        for name in earlier.keys() - files.keys():
            self._remove(name)
        for name in files:
            link(draft / name, self.results / name)
        write_sealed(self.stamp, {"key": self.key, "files": files})

    def _remove(self, name: str) -> None:
        """A folder goes with the last of its files, unless DVC expects it."""
        path = self.results / name
        if path.is_file() and path.resolve().is_relative_to(self.results.resolve()):
            path.unlink()
            if len(Path(name).parts) > 2 and not any(path.parent.iterdir()):
                path.parent.rmdir()
