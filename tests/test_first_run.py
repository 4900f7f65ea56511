"""What can go wrong around a call: the kernels' cache, a clone, quotas and Ctrl-C."""

import importlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import joblib
import pytest
from numba.core import config

import codebooks as cb
from codebooks._runtime import threads
from codebooks._runtime.cache import KernelCache

CALLEE = """
from codebooks._runtime.jit import inline
STEP = {step}
@inline
def scaled(x):
    return {factor} * x
"""
CALLER = """
from codebooks._runtime.jit import kernel
from callee import STEP, scaled
@kernel
def answer(x):
    return scaled(x) + STEP
"""


@pytest.fixture
def load_kernel(tmp_path, monkeypatch):
    """Import a kernel afresh, as a new process would, after an upgrade of what it calls."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "caller.py").write_text(CALLER)

    def load(factor=2, step=1):
        (tmp_path / "callee.py").write_text(CALLEE.format(factor=factor, step=step))
        importlib.invalidate_caches()
        for name in ("caller", "callee"):
            sys.modules.pop(name, None)
        return importlib.import_module("caller").answer

    return load


def is_cached(kernel):
    assert kernel(10) == 21
    return bool(kernel.compiled.stats.cache_hits)


@pytest.mark.parametrize(("change", "answer"), [({"factor": 3}, 31), ({"step": 5}, 25)])
def test_a_kernel_is_compiled_again_when_its_callee_changes(load_kernel, tmp_path, change, answer):
    old = load_kernel()
    load_kernel(**change)
    assert old(10) == 21  # compiled after the upgrade, by a process that started before it
    printed = subprocess.check_output(
        [sys.executable, "-c", "import caller; print(caller.answer(10))"],
        cwd=tmp_path,
        env=os.environ | {"NUMBA_CACHE_DIR": config.CACHE_DIR},
    )
    assert int(printed) == answer


def test_each_signature_is_compiled_once(load_kernel):
    assert [is_cached(load_kernel()), is_cached(load_kernel())] == [False, True]
    assert load_kernel()(0.25) == 1.5


@pytest.mark.parametrize("share_kept", [0, 0.5])
def test_a_damaged_cache_is_replaced(load_kernel, tmp_path, share_kept):
    load_kernel()(10)
    (saved,) = tmp_path.rglob("*.nbc")
    saved.write_bytes(saved.read_bytes()[: int(share_kept * saved.stat().st_size)])
    assert [is_cached(load_kernel()), is_cached(load_kernel())] == [False, True]


def test_a_full_disk_stops_nothing_and_leaves_nothing(load_kernel, tmp_path, monkeypatch):
    def fill_the_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    assert load_kernel()(10) == 21
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


@pytest.mark.parametrize("lost", ["_impl", "__init__"])
def test_a_numba_without_the_private_names_costs_only_the_cache(load_kernel, monkeypatch, lost):
    def gone(*arguments):
        raise AttributeError(lost)

    monkeypatch.setattr(KernelCache, lost, property(gone, lambda *_: None), raising=False)
    assert [is_cached(load_kernel()), is_cached(load_kernel())] == [False, False]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_that_is_forked_during_a_compilation_can_compile(load_kernel, tmp_path):
    load_kernel()
    code = """
import os, signal, threading, time
from numba.core import event
from caller import answer

class Slow(event.Listener):
    started = threading.Event()
    def on_start(self, _):
        self.started.set()
        time.sleep(0.2)
    def on_end(self, _):
        pass

event.register("numba:compile", Slow())
threading.Thread(target=answer, args=(10,)).start()
Slow.started.wait()
if os.fork() == 0:
    signal.alarm(60)
    os._exit(int(answer(2.5)))
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert int(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)) == 6


def test_a_clone_works_without_being_installed():
    # -S skips the editable install's hook, as if the package had been installed from a wheel.
    code = "import codebooks as cb; print(cb.design(10, 15).length, cb.search.__file__)"
    root, libraries = Path(__file__).parents[1], str(Path(joblib.__file__).parents[1])
    printed = subprocess.check_output(
        [sys.executable, "-S", "-c", code], cwd=root, env=os.environ | {"PYTHONPATH": libraries}
    )
    assert printed.decode().strip() == f"15 {root / 'search' / '__init__.py'}"


def test_cores_are_counted_as_joblib_counts_them(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 7)
    monkeypatch.setattr(threads, "_cores", threads._cores.__wrapped__)
    assert [threads.count_threads(jobs) for jobs in (None, -1, -2, -9, 3)] == [7, 7, 6, 1, 3]


def test_ctrl_c_while_choosing_codewords_keeps_the_row_distance():
    def press_ctrl_c(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        cb.design(200, 45, effort=100, progress=press_ctrl_c)
    report = cb.audit(caught.value.codebook)
    assert report.is_optimal
    assert report.is_trainable


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize("module", ["typer", "numpy"])
def test_ctrl_c_during_start_up_is_quiet(module):
    code = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def press_ctrl_c(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(press_ctrl_c)
from codebooks._cli import main
sys.exit(main())
"""
    done = subprocess.run([sys.executable, "-c", code, "design", "10", "15"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (128 + signal.SIGINT, b"", b"")
