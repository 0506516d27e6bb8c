"""The evidence on bare arrays, for programs that have no study."""
