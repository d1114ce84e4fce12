"""The evidence as graders see it. Each read is noted as the reading item's evidence."""

from pytest_claw.grading.views.calls import AuditView, TraceView
from pytest_claw.grading.views.sandbox import SandboxView
from pytest_claw.grading.views.services import ServicesView, ServiceView
from pytest_claw.grading.views.snapshot import SnapshotView

__all__ = ["AuditView", "SandboxView", "ServiceView", "ServicesView", "SnapshotView", "TraceView"]
