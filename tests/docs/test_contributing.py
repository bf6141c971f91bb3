from contextlib import closing

from tests.docs.pages import PAGES, ROOT, blocks
from tests.scripted.rig import Rig
from truehand.engine.spec.step import STEPS

STEP, ITS_TEST, TRAP = (each.text for each in blocks(PAGES["CONTRIBUTING.md"]) if each.language == "python")


def test_the_example_step_passes_the_example_test(tmp_path, monkeypatch):
    monkeypatch.setitem(STEPS.kinds, "middle_click", None)  # so that it is unregistered afterwards
    names = {"__name__": __name__}
    exec(STEP + ITS_TEST, names)
    (test,) = (value for name, value in names.items() if name.startswith("test_"))
    with closing(Rig(tmp_path)) as rig:
        test(rig, rig.ledger)


def test_the_example_trap_is_a_real_one():
    assert TRAP in (ROOT / "benchmarks/gauntlet/traps/evidence.py").read_text("utf-8")
