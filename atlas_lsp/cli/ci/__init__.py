"""Findings for machines: GitHub annotations, SARIF and JUnit."""
