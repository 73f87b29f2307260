"""Times each feature through each interface, beside a yardstick from the same run."""
