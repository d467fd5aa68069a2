"""`import rstep` loads the core alone, and what it defers changes nothing that the core offers."""

import subprocess
import sys

METHODS_ADDED_LATER = """
import inspect, rstep
offered = [each for each in vars(rstep).values() if inspect.isfunction(each) and "dispatch" in vars(each)]
registries = [inspect.getclosurevars(each.dispatch).nonlocals["registry"] for each in offered]
before = [set(each) for each in registries]
from rstep import *
added = [(kind, each[kind]) for each, old in zip(registries, before) for kind in each.keys() - old]
print(len(added) > 0, [kind.__name__ for kind, method in added if kind.__module__ != method.__module__])
"""


def printed_by(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


def test_a_linear_model_needs_no_deferred_module_and_the_others_come_on_request():
    code = """
import sys, rstep
repr(rstep.summary(rstep.lm("dist ~ speed", rstep.dataset("cars"))))
print("rstep.deferred" in sys.modules, "rstep.plots" in sys.modules)
print(rstep.hist.__name__, "boxcox" in dir(rstep), hasattr(rstep, "nonsense"), rstep.formula.__name__)
"""
    assert printed_by(code) == "False False\nhist True False formula\n"


def test_a_deferred_method_comes_with_its_class():
    """Otherwise `rstep.predict` would miss the method of a fit that has been unpickled."""
    assert printed_by(METHODS_ADDED_LATER) == "True []\n"


def test_the_garbage_collector_is_left_as_it_was():
    code = "import gc; gc.{}(); from rstep import *; print(gc.isenabled())"
    assert [printed_by(code.format(each)) for each in ("enable", "disable")] == ["True\n", "False\n"]


def test_objects_that_the_program_has_frozen_stay_so_and_no_others_join_them():
    code = (
        "import gc; kept = []; gc.{}(); import rstep; print(any(each is kept for each in gc.get_objects()))"
    )
    assert printed_by(code.format("freeze")) == "False\n"
    assert printed_by(code.format("collect")) == "True\n"
