"""The report: one self-contained HTML page that leads from a system's scores to its errors and their turns."""

from armilu.evaluation.report.writing import require_replaceable, write_report

__all__ = ["require_replaceable", "write_report"]
