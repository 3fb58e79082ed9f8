import os
import subprocess
import sys
from pathlib import Path

from tests.support.factories import drafted


def test_the_smoke_run_reports_each_step_and_leaves_the_real_home_alone(model, tmp_path):
    model.answer("ReplyDraft", drafted())
    variables = {"REPLYQA_LLM_BASE_URL": model.base_url, "REPLYQA_LLM_MODEL": "scripted", "PYTHONUTF8": "1"}
    run = subprocess.run(
        [sys.executable, "-m", "benchmarks.smoke_model"],
        cwd=Path(__file__).parents[2],
        env=os.environ | variables | {"REPLYQA_HOME": str(tmp_path), "DATABASE_URL": f"sqlite:///{tmp_path}/real.db"},
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stderr
    assert "function_calling: ok" in run.stdout
    assert "6 of 6" in run.stdout
    assert list(tmp_path.iterdir()) == []
