import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["WHICHNODE_TEXT_MODEL"] = "none"  # only the tests that name a model download one

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    if "WHICHNODE_DATA" not in os.environ:
        pytest.skip("WHICHNODE_DATA does not name the folder of public graphs")
    return Path(os.environ["WHICHNODE_DATA"])
