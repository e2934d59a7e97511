"""Work spread over cores or a cluster, with the same result as on one core."""

from conceptlearn.parallel.cluster import on_cluster
from conceptlearn.parallel.dispatch import check_jobs, is_parallel, parallel_map

__all__ = ["check_jobs", "is_parallel", "on_cluster", "parallel_map"]
