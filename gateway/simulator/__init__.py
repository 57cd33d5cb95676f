"""A simulated Mac, for the demo and the tests. It replaces only the outermost edge of each worker."""
