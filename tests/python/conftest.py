import json
import os
import shutil
import subprocess
from pathlib import Path

import cv2
import pytest

import normprod

# The tests import the package from the build folder, which has the program and the samples too.
BUILD = Path(normprod.__file__).absolute().parents[2]


@pytest.fixture(autouse=True)
def among_the_samples(tmp_path, monkeypatch):
    shutil.copytree(BUILD / "samples/inputs", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BUILD), prepend=os.pathsep)


@pytest.fixture
def program():
    def report_of(words):
        subprocess.run(["normprod", *words.split(), "--quiet", "--report=run.json"], check=True)
        return json.loads(Path("run.json").read_text())

    return report_of


@pytest.fixture
def pair():
    return [cv2.imread(f"{side}.png", cv2.IMREAD_COLOR_RGB) for side in ("left", "right")]


@pytest.fixture
def noisy():
    return cv2.imread("noisy.png", cv2.IMREAD_COLOR_RGB)[:64, :80]
