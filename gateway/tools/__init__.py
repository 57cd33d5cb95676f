"""The actions, one module an app. `registry` finds every `Tool` declared in this package."""
