"""Mock services, and the gateway that audits calls to them and injects faults."""
