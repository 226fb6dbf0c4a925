"""Hosts: the libraries and sites that compile a shader, each described by a TOML file here."""

from glslpack.hosts.conventions import (
    COMMON_FILE,
    entry_points,
    entry_signatures,
    entry_stages,
    stage_macros,
)
from glslpack.hosts.schema import Feed, Host
from glslpack.hosts.tables import (
    DEFAULT_HOST,
    HOSTS,
    UserHosts,
    load_host,
    sections_of,
    unknown_include_help,
    user_hosts,
)

__all__ = [
    "COMMON_FILE",
    "DEFAULT_HOST",
    "HOSTS",
    "Feed",
    "Host",
    "UserHosts",
    "entry_points",
    "entry_signatures",
    "entry_stages",
    "load_host",
    "sections_of",
    "stage_macros",
    "unknown_include_help",
    "user_hosts",
]
