"""One module an app, named after it (`system_events`), with a `Model` subclass called `Simulated`."""
