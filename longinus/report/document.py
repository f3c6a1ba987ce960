"""The report: one HTML file that needs nothing else."""

from longinus.report.findings import Findings


def document(findings: Findings) -> str:
    return f"<!doctype html><title>Longinus</title><p>{findings.summary.hits} hits\n"
