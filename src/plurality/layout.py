"""Where things lie: what ships with the package, and what a study leaves in a project folder."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries config/ and workflow/ inside the package; a checkout has them at its root.
SHIPPED = PACKAGE if (PACKAGE / "workflow").is_dir() else PACKAGE.parents[1]
SHORT_STUDIES, LONG_STUDIES = ("smoke", "quick"), ("replication", "paper")
BUILT_IN_STUDIES = (*SHORT_STUDIES, *LONG_STUDIES)
STORE = "store"


@dataclass(frozen=True)
class Layout:
    """One study's places in a project folder."""

    project: Path
    study: str

    @property
    def store(self) -> Path:
        return self.project / "results" / STORE

    @property
    def results(self) -> Path:
        return self.project / "results" / self.study

    @property
    def records(self) -> Path:
        return self.results / "records"

    @property
    def artifacts(self) -> Path:
        return self.results / "artifacts"

    @property
    def messages(self) -> Path:
        return self.results / "messages"

    @property
    def manifest(self) -> Path:
        return self.records / "manifest.json"

    @property
    def workspace(self) -> Path:
        """The latest run's plan, logs and stamps. Snakemake sees this path, so the name is made plain."""
        plain = re.sub(r"[^A-Za-z0-9_-]", "_", self.study)
        if plain != self.study:
            plain += "-" + hashlib.sha256(self.study.encode(errors="surrogateescape")).hexdigest()[:8]
        return self.store / "runs" / plain
