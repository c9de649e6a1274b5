from sessionview.processes import in_workers

__all__ = ["in_workers"]
