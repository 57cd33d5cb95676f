import shutil
import stat

from tests.support.gateways import ThreadGateway, run_command
from tests.support.notes import ask_to_mail, sent_mail


def test_a_backup_of_a_running_gateway_restores_it_without_its_open_requests(start_gateway, tmp_path):
    own, file = start_gateway(), tmp_path / "it's a backup.db"
    me = own.agent()
    request = ask_to_mail(me)
    own.command("backup", file)
    assert (list(tmp_path.iterdir()), stat.S_IMODE(file.stat().st_mode)) == ([file], 0o600)
    assert request.approve()["status"] == "ok"

    (tmp_path / "state").mkdir()
    shutil.copy(file, tmp_path / "state" / "gateway.db")
    with ThreadGateway(tmp_path) as restored:
        me.http.base_url = restored.url
        assert "cancelled" in request.wait()["error"]["message"]
        assert sent_mail(restored.world) == []
        assert "pending" in [row["result"] for row in restored.store.audit.read(me.name)]


def test_a_backup_never_overwrites_and_names_what_stops_it(gateway, tmp_path):
    (tmp_path / "kept").write_text("Sample")
    (tmp_path / "link").symlink_to(tmp_path / "elsewhere")
    for name, cause in [("kept", "already exists"), ("link", "already exists"), ("no/folder", "No such file")]:
        assert cause in gateway.command("backup", tmp_path / name, check=False).stderr
    assert "nothing to back up" in run_command(tmp_path / "empty", "backup", tmp_path / "new", check=False).stderr
    assert (tmp_path / "kept").read_text() == "Sample"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["kept", "link"]
