"""Fitting the head that scores segments, from labelled frame folders."""
