"""What the source hash and the kernel cache depend on."""

import shutil
import sys

import pytest
from workflows import ROOT, run

from ladgnn.errors import LadgnnError
from ladgnn.source_hash import compute_source_hash

FILES = {
    "nets/__init__.py": "SCALE = 1\n__version__ = '1'\n",
    "nets/model.py": (
        '"""A model."""\nimport numpy\nimport shared\nfrom . import layers\n'
        "from .blocks.deep import DEPTH\n\nclass Net:\n    width = 2  # channels\n"
        '    text = """\n# three\n\n"""\n    def f(self): "doc"; return 4\n'
    ),
    "nets/layers.py": "WIDTH = 5\n",
    "nets/blocks/deep.py": "DEPTH = 6\n",
    "nets/unused.py": "UNUSED = 7\n",
    "shared.py": "SHARED = 8\n",
    "entry.py": "from nets.model import Net\n",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("definition", ["nets.model:Net", "entry.py:Net"])
@pytest.mark.parametrize(
    ("name", "old", "new", "is_changed"),
    [
        ("nets/__init__.py", "SCALE = 1", "SCALE = 0", True),
        ("nets/model.py", "2", "0", True),
        ("nets/model.py", "# three", "# other", True),
        ("nets/model.py", "three\n\n", "three\n", True),
        ("nets/model.py", "return 4", "return 0", True),
        ("nets/layers.py", "5", "0", True),
        ("nets/blocks/deep.py", "6", "0", True),
        ("shared.py", "8", "0", True),
        ("nets/unused.py", "7", "0", False),
        ("nets/__init__.py", "'1'", "'2'", False),
        ("nets/model.py", "  # channels", "\n\n    # other", False),
        ("nets/model.py", "A model.", "Two\nlines.", False),
        ("nets/model.py", "\n", "\r\n", False),
    ],
)
def test_hash_follows_code_only(project, definition, name, old, new, is_changed):
    before = compute_source_hash(definition)
    (project / name).write_text(FILES[name].replace(old, new))
    assert (compute_source_hash(definition) != before) == is_changed
    assert "nets" not in sys.modules


@pytest.mark.parametrize(
    ("definition", "source", "message"),
    [
        ("absent:Net", "", "there is no module absent"),
        ("ladgnn.absent", "", "there is no module ladgnn.absent"),
        ("nets.model:Other", "", "model.py: defines no Other"),
        ("entry.py:Net", "from ladgnn.absent import Net", "imports ladgnn.absent, which does not"),
        ("entry.py:Net", "from nets.absent import Net", "imports nets.absent, which does not"),
        ("entry.py:Net", "\nclass Net(", "entry.py, line 2: "),
    ],
)
def test_unresolved_name_raises(project, definition, source, message):
    (project / "entry.py").write_text(source)
    with pytest.raises(LadgnnError, match=message):
        compute_source_hash(definition)


def test_kernel_cache_follows_callees_and_the_processor(tmp_path):
    ops = shutil.copytree(ROOT / "src/ladgnn", tmp_path / "ladgnn") / "nn/ops"
    header = "from ladgnn.nn.ops.kernel_cache import kernel\n"
    (ops / "callee.py").write_text(f"{header}@kernel\ndef inner(x): return x + 1\n")
    (ops / "caller.py").write_text(
        f"{header}from ladgnn.nn.ops.callee import inner\n@kernel\ndef outer(x): return inner(x)\n"
    )
    script = (
        "from ladgnn.nn.ops.caller import outer\n"
        "print(outer(1), outer(0.5), len(outer.stats.cache_hits))"
    )

    def call_kernel(cache="cache", **environment):
        command = [sys.executable, "-B", "-c", script]
        return run(command, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / cache), **environment)

    assert [call_kernel(), call_kernel()] == ["2 1.5 0\n", "2 1.5 2\n"]
    (ops / "callee.py").write_text(f"{header}@kernel\ndef inner(x): return x + 2\n")
    assert call_kernel() == call_kernel(NUMBA_CPU_NAME="generic") == "3 2.5 0\n"
    assert len(list(tmp_path.glob("cache/ladgnn/*"))) == 3
    warning, result = call_kernel(cache="ladgnn/errors.py/cache").splitlines()
    assert "Set NUMBA_CACHE_DIR" in warning and result == "3 2.5 0"
