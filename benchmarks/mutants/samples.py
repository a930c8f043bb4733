"""The right solutions, named `<algorithm>--<convention>-<manner>`, and the mistakes written on them."""

import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "tests" / "classroom" / "samples"


@dataclass(frozen=True)
class Sample:
    name: str
    text: str
    """As in the file."""

    @property
    def algorithm(self) -> str:
        return self.name.partition("--")[0]

    @property
    def convention(self) -> str:
        return self.name.partition("--")[2].partition("-")[0]

    @property
    def cells(self) -> list[str]:
        """The code. A Python file is one cell."""
        if self.name.endswith(".py"):
            return [self.text]
        return ["".join(cell["source"]) for cell in json.loads(self.text)["cells"] if cell["cell_type"] == "code"]

    @property
    def python(self) -> str:
        return re.sub(r"(?m)^[!%].*", "", "\n".join(self.cells))

    def with_cell(self, index: int, code: str) -> "Sample":
        if self.name.endswith(".py"):
            return Sample(self.name, code)
        book = json.loads(self.text)
        [cell for cell in book["cells"] if cell["cell_type"] == "code"][index]["source"] = code.splitlines(True)
        return Sample(self.name, json.dumps(book))

    def write(self, folder: Path) -> Path:
        """Save it under a name, and without the marks, that would give nothing away."""
        path = folder / f"submission{Path(self.name).suffix}"
        path.write_text(re.sub(r"  #: [a-z ]+", "", self.text), encoding="utf-8")
        return path


def right() -> list[Sample]:
    return [Sample(path.name, path.read_text(encoding="utf-8")) for path in sorted(FOLDER.glob("*--*"))]


def wrong() -> list[tuple[Sample, str, str]]:
    """Each mistake, with its true cause and topic."""
    texts = {sample.name: sample.text for sample in right()}
    found = []
    for row in tomllib.loads((FOLDER / "wrong.toml").read_text(encoding="utf-8"))["wrong"]:
        before, after = texts[row["sample"]].split(row["old"])
        found.append((Sample(row["sample"], before + row["new"] + after), row["cause"], row["topic"]))
    return found
