import pytest

from plurality.layout import Layout
from plurality.pipeline import results
from plurality.pipeline.files import write_sealed
from plurality.pipeline.plan import Plan
from plurality.pipeline.survey import Survey


@pytest.mark.parametrize(("code_afterwards", "current"), [("as it was", True), ("edited", False)])
def test_a_report_whose_code_is_edited_while_it_draws_is_not_current(
    tmp_path, monkeypatch, code_afterwards, current
):
    def write_report(study, folder, seeds_left_out):
        (folder / "report.html").touch()
        monkeypatch.setattr(results, "fingerprint", lambda module: code_afterwards)

    monkeypatch.setattr(results, "fingerprint", lambda module: "as it was")
    monkeypatch.setattr("plurality.report.write.write_report", write_report)
    layout = Layout(tmp_path, "empty")
    manifest = {"study": "empty", "settings": {}, "seeds_left_out": 0, "populations": [], "runs": []}
    plan = Plan("empty.yaml", {}, manifest)
    write_sealed(layout.manifest, plan.manifest)
    results.draw(layout)
    assert results.is_drawn(plan, layout, Survey()) == current
