"""Work spread over cores or a cluster, with the same result as on one core."""

from conceptlearn.parallel.cluster import on_cluster
from conceptlearn.parallel.spreading import check_jobs, is_spread, spread

__all__ = ["check_jobs", "is_spread", "on_cluster", "spread"]
