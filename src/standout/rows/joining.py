"""The `client` option of every miner."""

from standout.execution.run import Run


def join_cluster(run: Run, client: object) -> None:
    """Let the run spread its work over a Dask client's workers, if there is one."""
    if client is not None:
        from standout.rows.batches.cluster import Cluster

        run.workers = Cluster(client, run)
