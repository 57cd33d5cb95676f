def test_a_script_is_shown_whole_and_runs_once_approved(agent):
    script = 'return "-e \\"😀\\" " & 6 * 7'
    request = agent("unsafe").ask("hs_applescript", script=script)
    assert request.preview.facts == {"Script": script}
    assert request.approve()["result"] == {"output": '-e "😀" 42', "truncated": False}


def test_a_scripts_error_text_is_private(agent):
    script = 'error "Sample " & "words" number 7'
    blind, reader = (agent(*tiers).ask("hs_applescript", script=script).approve() for tiers in (["unsafe"], []))
    assert "error 7" in blind["error"]["message"]
    assert ("Sample words" in str(blind), "Sample words" in str(reader)) == (False, True)


def test_a_script_past_its_deadline_has_an_unknown_outcome(agent):
    answer = agent("unsafe").ask("hs_applescript", script="delay 60", seconds=1.5).approve()
    assert answer["error"]["code"] == "outcome_unknown"
