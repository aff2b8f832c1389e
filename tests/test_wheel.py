"""The built wheel, away from the checkout."""

import os
import sys
import sysconfig
from pathlib import Path

import pandas as pd
import pytest
from workflows import ROOT, run

# Groups start first. Alone, this long test would come last and leave the other workers idle.
pytestmark = pytest.mark.xdist_group("reference")


@pytest.mark.skipif(not os.environ.get("LADGNN_TEST_WHEEL"), reason="needs a package index")
def test_the_installed_wheel_runs_the_demo_and_redraws_the_reference(tmp_path):
    run([sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT], tmp_path)
    run([sys.executable, "-m", "venv", "--without-pip", "venv"], tmp_path)
    python = tmp_path / "venv/bin/python"
    # It borrows our libraries. Their .pth files, which point to the checkout, are not read.
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    (tmp_path / "venv/share").symlink_to(Path(sys.prefix, "share"))  # for MUTAG
    install = ["-m", "pip", "install", "--no-deps", "--ignore-installed", *tmp_path.glob("*.whl")]
    run([python, *install], tmp_path)
    place = run([python, "-c", "import ladgnn; print(ladgnn.__file__)"], tmp_path)
    assert Path(place.strip()).is_relative_to(tmp_path)

    said = run([tmp_path / "venv/bin/ladgnn", "run", "--demo"], tmp_path)
    assert "no verdict" in said and "figures in results/demo/figures" in said
    assert len(list(tmp_path.glob("results/demo/**/*.png"))) == 10
    scores = pd.read_csv(tmp_path / "results/demo/tables/scores.csv")
    assert scores.query("backbone == 'gin' and method == 'plain'")["auc"].mean() > 0.8

    run([tmp_path / "venv/bin/ladgnn", "redraw"], tmp_path)
    stored = (ROOT / "results/reference/tables/table1.md").read_bytes()
    assert (tmp_path / "results/redrawn/tables/table1.md").read_bytes() == stored
