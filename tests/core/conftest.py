import pytest


@pytest.fixture(scope="session")
def dask_executor():
    """One worker process of a Dask cluster, on loopback and with no dashboard."""
    from distributed import Client, LocalCluster  # Slow to import, and few tests need it.

    settings = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=2, **settings) as cluster, Client(cluster) as client:
        yield client.get_executor()
