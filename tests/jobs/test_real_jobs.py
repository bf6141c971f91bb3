import json
import subprocess
import sys

import pytest

from tests.support import real_jobs

pytestmark = [pytest.mark.desktop, pytest.mark.timeout(420)]


@pytest.mark.parametrize(
    "set_up",
    [
        real_jobs.save_as_in_editor,
        real_jobs.replace_in_editor,
        real_jobs.new_folder_in_file_manager,
        real_jobs.web_form_from_document,
        real_jobs.dates_and_a_slider,
        real_jobs.form_without_a_tree,
        real_jobs.unstyled_web_form_by_eye,
        real_jobs.pointer_work_in_browser,
    ],
)
def test_the_job_is_verified_and_the_program_did_it(set_up, desktop, tmp_path):
    with set_up(desktop) as job:
        path = tmp_path / "truehand.yaml"
        path.write_text(json.dumps({"version": 1, "state_dir": "state", "jobs": {"job": job.as_job()}}))

        command = [sys.executable, "-m", "truehand", "run", "job", "--config", path, "--json"]
        run = subprocess.run(command, env=desktop.env, capture_output=True, text=True, timeout=300)

        assert run.returncode == 0, run.stdout + run.stderr
        assert json.loads(run.stdout)["status"] == "verified"
        assert job.result() == job.wanted
