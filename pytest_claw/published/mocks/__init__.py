"""Runs a checkout's mock services in this process, behind our gateway."""
