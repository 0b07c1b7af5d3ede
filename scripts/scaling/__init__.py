"""Runs, collects and plots the sweeps of scripts/strong-scaling."""
