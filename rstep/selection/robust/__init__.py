"""Robust model selection: elimination, short list and segmentation."""
