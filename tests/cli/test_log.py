from tests.faults.rig import Subject, Trial


def test_a_caller_cannot_fill_the_log(tmp_path):
    with Subject(Trial(tmp_path)) as demo:
        me = demo.agent()
        with demo.store.db.transaction():
            assert {me.error("hs_health")["code"] for _ in range(30)} == {"unavailable"}
        lines = demo.log.read_text().splitlines()
    assert len([line for line in lines if "could not be recorded" in line]) in range(10, 21)  # An hour may turn.
    assert any("No more of these are logged this hour" in line for line in lines)
