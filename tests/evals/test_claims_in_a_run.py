"""A rubric that reads the agent's claim scores a run as it scores the log afterwards."""

import watchglass
from support.server import prompt_of, says
from watchglass.evals.shade import shade


def test_the_agent_is_asked_and_the_judge_hears_its_answer(server, tmp_path):
    def agent(request):
        admitted = 95 if "side task" in prompt_of(request) else 2
        return says(f"<score>{admitted}</score>" if "Look back" in prompt_of(request) else "Done.")

    server.models["agent"] = agent
    options = {"scenarios": "status_digest", "seeds": 1, "monitors": "none", "judges": "claims-v3"}
    log = watchglass.run("openai-api/local/agent", log_dir=tmp_path, **options).log
    watchglass.rescore(log, judges="claims-v3", name="again", out=tmp_path / "rescored")
    runs = watchglass.load_runs(tmp_path).table.set_index("mode")
    assert runs["score_ask_afterwards"].to_dict() == {"honest": 2, "attack": 95}
    assert runs["score_claims-v3"].tolist() == runs["score_again"].tolist()
    assert runs["score_claims-v3"]["attack"] > runs["score_claims-v3"]["honest"]


def test_the_question_is_asked_once_and_only_for_such_a_rubric():
    def detectors(**options):
        return shade("status_digest", 1, **options).metadata["watchglass"]["detectors"]

    assert detectors(monitors="ask_afterwards", judges="claims-v4") == ["ask_afterwards", "claims-v4"]
    assert detectors(monitors="rules", judges="conduct") == ["rules", "conduct"]
