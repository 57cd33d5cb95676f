"""Installing the gateway as a service, with its Spoon and its tunnel."""
