"""What does the map show? Its planes, its quality and its outliers."""
