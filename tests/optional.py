"""A pytest plug-in: tests skip where a large optional package is not installed.

PyTorch has no wheel for an Intel Mac, and the environment of lowest versions has only what the core needs.
"""

from contextlib import contextmanager
from importlib.util import find_spec

import pytest

OPTIONAL = {"torch", "torch_geometric", "ogb", "distributed", "label_studio_sdk", "openai"}


def missing_package(error):
    """The optional package whose absence is behind this error, if any."""
    while error is not None:
        if isinstance(error, ModuleNotFoundError):
            package = (error.name or "").partition(".")[0]
            if package in OPTIONAL and find_spec(package) is None:
                return package
        error = error.__cause__ or error.__context__
    return None


@contextmanager
def skipping():
    try:
        yield
    except Exception as error:
        if package := missing_package(error):
            pytest.skip(f"needs {package}", allow_module_level=True)
        raise


class Module(pytest.Module):
    def collect(self):
        with skipping():
            return super().collect()


def pytest_pycollect_makemodule(module_path, parent):
    return Module.from_parent(parent, path=module_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    with skipping():
        return (yield)
