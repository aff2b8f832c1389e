"""The published snapshot, and the pages that quote it, follow from its per-fold scores."""

import runpy

import pandas as pd
import pytest
from matplotlib.image import imread

from ladgnn.bundle import BUNDLE
from ladgnn.planning.outputs import OUTPUTS
from ladgnn.planning.plan import Plan
from ladgnn.planning.resources import minutes
from ladgnn.sheets import read_sheet, write_sheet
from ladgnn.snapshot.drawing import redraw
from ladgnn.snapshot.folder import open_snapshot
from ladgnn.snapshot.saving import from_sheet, numbers_of

pytestmark = pytest.mark.xdist_group("reference")
SNAPSHOT = open_snapshot()
SHEETS = [path for path in SNAPSHOT.outputs() if OUTPUTS[path].sheet == path]
DERIVED = [path for path in SNAPSHOT.outputs() if OUTPUTS[path].sheet not in (None, path)]


@pytest.fixture(scope="module")
def plan():
    return Plan({})


@pytest.mark.parametrize("sheet", SHEETS)
def test_every_stored_cell_has_the_default_settings(plan, sheet):
    assert SNAPSHOT.recipes(sheet) <= {cell.recipe for cell in plan.cells[sheet]}


@pytest.mark.parametrize("path", DERIVED)
def test_numbers_follow_from_the_fold_scores(plan, path, tmp_path):
    again = tmp_path / "again.csv"
    write_sheet(numbers_of(plan, path, from_sheet(plan, path, SNAPSHOT)), again)
    pd.testing.assert_frame_equal(read_sheet(again), read_sheet(SNAPSHOT.file(path)), atol=1e-5)


def test_mtrl_has_a_gain_exactly_where_its_claim_holds():
    table, claims = (read_sheet(SNAPSHOT.file(f"tables/{n}")) for n in ("mtrl", "mtrl_claims"))
    gains = table[table["outcome"] == "gain"]
    held = claims[claims["claim"].str.contains("gain in accuracy") & (claims["verdict"] == "holds")]
    assert set(gains["gain"]) == set(held.loc[held["dataset"] != "Mean", "gain"])


def test_every_stored_run_would_fit_its_cluster_job(plan):
    cells = {cell.recipe: cell for cell in plan.cells["tables/trainings"]}
    for row in read_sheet(SNAPSHOT.file("tables/trainings")).itertuples():
        planned = plan.planner.runs[cells[row.recipe].runs[0]]
        allowed = sum(minutes(planned, part, 1, "cpu") for part in planned.parts)
        assert row.seconds < 60 * allowed, row


def test_it_is_small_and_redraws_its_own_tables(tmp_path):
    assert sum(file.stat().st_size for file in SNAPSHOT.folder.glob("*/*")) < 15e6
    redraw(SNAPSHOT, tmp_path)
    # Pixels depend on the font renderer, so a figure is compared by its size, to 5%.
    for pattern in ("*/*.md", "*/*.png"):
        drawn, stored = (
            {file.relative_to(folder): file for file in folder.glob(pattern)}
            for folder in (tmp_path, SNAPSHOT.folder)
        )
        assert drawn and drawn.keys() == stored.keys()
        for name, file in drawn.items():
            if file.suffix == ".md":
                assert file.read_bytes() == stored[name].read_bytes()
            else:
                assert imread(file).shape == pytest.approx(imread(stored[name]).shape, rel=0.05)


def test_the_results_page_and_the_readme_are_current():
    page = runpy.run_path(BUNDLE / "docs/results_page.py")["render"]()
    assert page == (BUNDLE / "docs/results.md").read_text(encoding="utf-8")
    finding = page.split("\n\n")[1]
    assert finding in (BUNDLE / "README.md").read_text(encoding="utf-8")
