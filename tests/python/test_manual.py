"""Runs the Python examples of each page in turn, as one script, on the sample inputs."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = {
    page.name: re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
}


@pytest.mark.parametrize("page", [name for name, examples in EXAMPLES.items() if examples])
def test_the_examples_work(page):
    Path("examples.py").write_text("\n".join(EXAMPLES[page]))
    subprocess.run([sys.executable, "-W", "error::UserWarning", "examples.py"], check=True)


def test_the_stubs_know_each_keyword():
    Path("use.py").write_text(
        "import normprod\n"
        "normprod.stereo([[0]], [[0]], max_disparity=9, align=False).disparity.mean()\n"
        "normprod.denoise([[0]], noise='pink')\n"
    )
    found = subprocess.run([sys.executable, "-m", "mypy", "use.py"], capture_output=True, text=True)
    assert re.findall(r"use.py:(\d): error", found.stdout) == ["3"]
