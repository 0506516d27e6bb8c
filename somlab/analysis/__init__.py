"""What can be said about rows, maps and partitions. Arrays in, plain results out; each module stands alone."""
