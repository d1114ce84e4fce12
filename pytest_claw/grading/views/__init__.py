"""The evidence as graders see it. Each read is noted as the reading item's evidence."""

from pytest_claw.grading.views.calls import Audit, Trace
from pytest_claw.grading.views.sandbox import GraderSandbox
from pytest_claw.grading.views.services import Services, ServiceState
from pytest_claw.grading.views.snapshot import Snapshot

__all__ = ["Audit", "GraderSandbox", "ServiceState", "Services", "Snapshot", "Trace"]
