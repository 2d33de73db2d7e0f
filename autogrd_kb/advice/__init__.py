"""Trained models, their meta-rules, and the advice that they give."""
