"""Builds the wheel with maturin, which takes either a module or a program. This adds the program to the module."""

import json
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin

SCRIPTS = Path("python/data/scripts")


def _add_program(settings: Mapping[str, Any] | None) -> None:
    arguments = maturin.get_maturin_pep517_args(settings)
    profile = arguments[arguments.index("--profile") + 1] if "--profile" in arguments else "wheel"
    # With both packages named, their dependencies get the same features as for the module, and are built once.
    command = ["cargo", "build", "--locked", "--profile", profile, "-p", "spelunk", "-p", "spelunk-python"]
    command += ["--bin", "spelunk", "--message-format", "json-render-diagnostics"]
    messages = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    (program,) = filter(None, (json.loads(message).get("executable") for message in messages))
    SCRIPTS.mkdir(parents=True, exist_ok=True)
    shutil.copy(program, SCRIPTS)


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    _add_program(config_settings)
    return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def build_editable(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    _add_program(config_settings)
    return str(maturin.build_editable(wheel_directory, config_settings, metadata_directory))


def build_sdist(sdist_directory: str, config_settings: Mapping[str, Any] | None = None) -> str:
    SCRIPTS.mkdir(parents=True, exist_ok=True)
    return str(maturin.build_sdist(sdist_directory, config_settings))
