from .reader import check_sources, parse, parse_goal, read_sources
from .source import Source, source_from_bytes, source_from_path

__all__ = ["Source", "check_sources", "parse", "parse_goal", "read_sources", "source_from_bytes", "source_from_path"]
