"""The one path that every call takes: limits, policy, approval, audit."""
