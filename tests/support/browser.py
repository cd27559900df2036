"""Headless Chromium, which can reach nothing but loopback."""

import os
import shutil

import pytest


def chromium(profile):
    return [
        shutil.which("chromium") or pytest.skip("no chromium"),
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--user-data-dir={profile}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]
