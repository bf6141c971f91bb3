"""How to start the real programs that tests drive."""

import json
import os
from pathlib import Path

TK_PYTHON = "/usr/bin/python3"
"""The system's interpreter, which has tkinter where a virtual environment's may not."""


def chromium_argv(page: Path | str, profile: Path, *extra: str, app: bool = True) -> list[str]:
    """Chromium on a local file or a loopback URL, with no network chatter; `app` hides tabs and toolbar."""
    url = page.absolute().as_uri() if isinstance(page, Path) else page
    return [
        "chromium",
        f"--user-data-dir={profile}",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--no-default-browser-check",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-dev-shm-usage",
        "--disable-features=Translate",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
        "--password-store=basic",
        "--force-renderer-accessibility",
        "--test-type",  # No warning bar about these flags.
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *extra,
        f"--app={url}" if app else url,
    ]


def firefox_argv(page: Path | str, profile: Path) -> list[str]:
    """Firefox with a new profile that greets nobody and looks up no host."""
    preferences = {
        "browser.aboutwelcome.enabled": False,
        "browser.shell.checkDefaultBrowser": False,
        "datareporting.policy.dataSubmissionEnabled": False,
        "termsofuse.bypassNotification": True,
        "network.dns.disabled": True,
        "network.proxy.type": 0,
    }
    profile.mkdir(parents=True)
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    url = page.absolute().as_uri() if isinstance(page, Path) else page
    return ["firefox-esr", "--no-remote", "--profile", str(profile), url]


def calc_argv(profile: Path, table: Path | None = None) -> list[str]:
    """LibreOffice Calc with a new profile and no tip of the day, on a UTF-8 CSV file or an empty sheet."""
    (profile / "user").mkdir(parents=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
        '<item oor:path="/org.openoffice.Office.Common/Misc">'
        '<prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item></oor:items>'
    )
    opened = ["--infilter=CSV:44,34,76", str(table)] if table else []
    return ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--calc", "--norestore", *opened]
