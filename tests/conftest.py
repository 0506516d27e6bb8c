import pytest


@pytest.fixture
def always_threaded(monkeypatch):
    """Use threads even on tables too small to gain from them."""
    monkeypatch.setattr("somlab.kernels.rows._WORK_WORTH_THREADS", 0)
    monkeypatch.setattr("somlab.kernels.medians._WORTH_THREADS", 0)
