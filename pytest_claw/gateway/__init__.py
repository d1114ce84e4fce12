"""Mock services, and the audited, faulted door in front of them."""
