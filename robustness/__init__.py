"""Adversarial robustness testing for automated essay scorers."""
