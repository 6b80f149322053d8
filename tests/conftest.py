import os
from pathlib import Path

import pytest
from command_line import enter_release
from hypothesis import settings

pytest_plugins = ["table_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.register_profile("mutation", settings.get_profile("seeded"), phases=["explicit", "generate"])
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of third-party data sets, which is not part of the project."""
    folder = Path(os.environ.get("ACCEPTANCE_REAL_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set ACCEPTANCE_REAL_DATA to the folder of third-party data sets")
    return folder


@pytest.fixture
def release(tmp_path, monkeypatch):
    """A release that passes, in the working directory."""
    enter_release(tmp_path, monkeypatch)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests run in parallel, a file at a time. Spark's share one session, and go first as the longest."""
    for item in items:
        item.add_marker(
            pytest.mark.xdist_group("spark" if "spark" in item.path.parts[-2:] else item.path.name)
        )
    items.sort(key=lambda item: "spark" not in item.path.parts[-2:])
