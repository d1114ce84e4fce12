"""Checks that Vertex, Bedrock and Azure have their libraries and credentials, without a request."""

import os
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from pytest_claw.errors import InputError
from pytest_claw.models.spec import ModelSpec

CLOUDS = ("azure", "bedrock", "sagemaker", "vertex")
"""How the names of the providers begin that can sign in without a key."""

_VENDOR_FILES = ("/sys/class/dmi/id/sys_vendor", "/sys/class/dmi/id/bios_version")
# The beginnings of variables' names, and of litellm's parameters in capitals.
_AWS_SIGN_IN = ("AWS_ACCESS_KEY", "AWS_BEARER_TOKEN", "AWS_PROFILE", "AWS_DEFAULT_PROFILE")
_AWS_ROLES = ("AWS_ROLE", "AWS_WEB_IDENTITY", "AWS_CONTAINER_CRED", "AWS_EC2_METADATA_SERVICE")
_AWS_FILES = ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE")
_GOOGLE_SIGN_IN = ("GOOGLE_APPLICATION_CREDENTIALS", "VERTEXAI_CREDENTIALS", "VERTEX_CREDENTIALS")
_GOOGLE_HOSTS = ("K_SERVICE", "CLOUD_RUN_JOB", "GCE_METADATA")
_AZURE_KEYS = ("AZURE_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_AI_API_KEY", "AZURE_AD_TOKEN")
_AZURE_IDENTITY = ("AZURE_CLIENT_ID", "AZURE_CREDENTIAL", "CLIENT_ID")


def require_sign_in(spec: ModelSpec, provider: str, has_key: bool) -> None:
    """Raises InputError with all that `provider`, one of `CLOUDS`, lacks."""
    if provider.startswith("vertex"):
        lacking = _vertex_needs(spec)
    elif provider.startswith("azure"):
        lacking = _azure_needs(spec, provider, has_key)
    else:
        lacking = [] if has_key else _aws_needs(spec)
    if lacking:
        needs = f"{spec.label} goes to {provider}, and needs {', and '.join(lacking)}."
        raise InputError(needs + gemini_hint(spec.model))


def gemini_hint(model: str) -> str:
    """litellm takes a bare Gemini name for Vertex's, which few who write it mean."""
    is_bare = model.startswith("gemini-")
    return f" To use a GEMINI_API_KEY, write gemini/{model}." if is_bare else ""


def _vertex_needs(spec: ModelSpec) -> list[str]:
    if spec.url:
        return []  # A gateway may do the signing in.
    lacking = _library("google.auth", '"litellm[google]"')
    folder = Path(os.getenv("CLOUDSDK_CONFIG") or Path.home() / ".config/gcloud")
    logged_in = (folder / "application_default_credentials.json").exists()
    if not (logged_in or _is_set(spec, _GOOGLE_SIGN_IN + _GOOGLE_HOSTS) or _runs_on("google")):
        lacking.append(
            "credentials (set GOOGLE_APPLICATION_CREDENTIALS, or run "
            "`gcloud auth application-default login`)"
        )
    return lacking


def _aws_needs(spec: ModelSpec) -> list[str]:
    lacking = _library("boto3", "boto3")
    has_files = any((Path.home() / ".aws" / name).exists() for name in ("credentials", "config"))
    is_set = _is_set(spec, _AWS_SIGN_IN + _AWS_ROLES + _AWS_FILES)
    if not (has_files or is_set or _runs_on("amazon")):
        lacking.append(
            "credentials (set AWS_BEARER_TOKEN_BEDROCK, AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY)"
        )
    return lacking


def _azure_needs(spec: ModelSpec, provider: str, has_key: bool) -> list[str]:
    prefix = "AZURE_AI" if provider == "azure_ai" else "AZURE"
    has_address = spec.url or _is_set(spec, (f"{prefix}_API_BASE", "AZURE_OPENAI_ENDPOINT"))
    lacking = [] if has_address else [f"an address (set {prefix}_API_BASE)"]
    if has_key or _is_set(spec, _AZURE_KEYS):
        return lacking
    if _is_set(spec, _AZURE_IDENTITY):
        return lacking + _library("azure.identity", "azure-identity")
    return [*lacking, f"credentials (set {prefix}_API_KEY, AZURE_AD_TOKEN or AZURE_CLIENT_ID)"]


def _is_set(spec: ModelSpec, beginnings: Iterable[str]) -> bool:
    given = (name.upper() for name, value in {**os.environ, **spec.params}.items() if value)
    return any(name.startswith(tuple(beginnings)) for name in given)


def _library(module: str, package: str) -> list[str]:
    with suppress(ImportError):
        if find_spec(module):
            return []
    return [f"a library (pip install {package})"]


def _runs_on(vendor: str) -> bool:
    """A cloud's own machines get their credentials over the network, which the first call tries."""
    for file in _VENDOR_FILES:
        with suppress(OSError):
            if vendor in Path(file).read_text("utf-8").lower():
                return True
    return False
