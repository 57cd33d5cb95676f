import json

import pytest

from gateway.errors import OwnerError
from gateway.settings import load_settings


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(config="", permissions=None, variables=(), **flags):
        for name, value in dict(variables).items():
            monkeypatch.setenv(f"MAC_GATEWAY_{name}", value)
        if permissions is not None:
            (tmp_path / "permissions.json").write_bytes(permissions.encode())
            config = f'permissions_file = "permissions.json"\n{config}'
        (tmp_path / "config.toml").write_bytes(config if isinstance(config, bytes) else config.encode())
        return load_settings(tmp_path, **flags)

    return load


def test_flags_beat_variables_which_beat_the_file(load):
    config = "port = 1\naudit_days = 1\ndry_run = true\n[rate_limit]\nglobal_per_min = 1\nprotected_per_min = 1"
    settings = load(config, variables={"PORT": "2", "AUDIT_DAYS": "2", "RATE_LIMIT__GLOBAL_PER_MIN": "2"}, port=3)
    assert (settings.port, settings.audit_days, settings.dry_run) == (3, 2, True)
    assert (settings.rate_limit.global_per_min, settings.rate_limit.protected_per_min) == (2, 1)


@pytest.mark.parametrize("value", ["send,delete", '["send", "delete"]'])
def test_a_variable_holds_a_list_with_commas_or_as_json(load, value):
    assert load(variables={"BLOCKED": value}).blocked == ("send", "delete")


def test_files_with_a_byte_order_mark_and_crlf_are_read(load, tmp_path):
    (tmp_path / "p.json").write_bytes('\ufeff{\r\n"blocked": ["send"]\r\n}\r\n'.encode())
    settings = load('\ufeffport = 9\r\npermissions_file = "p.json"\r\n')
    assert (settings.port, settings.blocked) == (9, ("send",))


def test_an_existing_permissions_file_is_used_and_its_lists_add_to_ours(load):
    peer = {
        "blocked": ["send"],
        "unblocked": ["restart"],
        "dry_run": True,
        "rate_limit": {"global_per_min": 60, "protected_per_min": 9},
    }
    settings = load('blocked = ["delete"]\nrate_limit.protected_per_min = 2', json.dumps(peer))
    assert (settings.blocked, settings.unblocked, settings.dry_run) == (("send", "delete"), ("restart",), True)
    assert (settings.rate_limit.global_per_min, settings.rate_limit.protected_per_min) == (60, 2)


@pytest.mark.parametrize(
    "typed", ["https://mac.example.com", "HTTPS://Mac.Example.com:443/", " https://mac.example.com/mcp "]
)
def test_the_public_url_is_read_as_people_paste_it(load, typed):
    assert load(public_url=typed).url == "https://mac.example.com"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (
            {"config": "enable_unsaef = true"},
            "config.toml: there is no setting 'enable_unsaef'. Did you mean enable_unsafe?",
        ),
        ({"config": "[rate_limit]\nglobal_per_minute = 1"}, "Did you mean rate_limit.global_per_min?"),
        ({"config": '[rate_limit]\nblocked = ["send"]'}, "no setting 'rate_limit.blocked'"),
        ({"config": '_env_file = "x"'}, "no setting '_env_file'"),
        ({"config": 'home = "/x"'}, "MAC_GATEWAY_HOME"),
        ({"config": 'port = "high"'}, "config.toml: port cannot be 'high'"),
        ({"config": "port = true"}, "port cannot be True"),
        ({"config": "blocked = 5"}, "blocked cannot be 5: Input should be a list"),
        ({"config": "port = "}, "config.toml cannot be read"),
        ({"config": "\nport =\xa01"}, r"That line is 'port =\xa01'"),
        ({"config": "public_url = “https://mac.example.com”"}, r"That line is 'public_url = \u201c"),
        ({"permissions": "// mine\n{}"}, "That line is '// mine'"),
        ({"permissions": ""}, "It is empty."),
        ({"config": "port = 1".encode("utf-16")}, "not UTF-8"),
        ({"config": 'permissions_file = "gone.json"'}, "gone.json cannot be read"),
        ({"variables": {"DRY_RUNN": "1"}}, "MAC_GATEWAY_DRY_RUNN is not a setting. Did you mean MAC_GATEWAY_DRY_RUN?"),
        ({"variables": {"DRY_RUN": "perhaps"}}, "the environment: dry_run cannot be 'perhaps'"),
        ({"permissions": '{"blockd": []}'}, "permissions.json: there is no setting 'blockd'"),
        ({"permissions": '{"enable_unsafe": true}'}, "permissions.json: there is no setting 'enable_unsafe'"),
        ({"permissions": '{"blocked": ["a"], "blocked": []}'}, "'blocked' appears twice"),
        ({"permissions": '{"blocked": ["a",]}'}, "permissions.json cannot be read"),
        ({"permissions": "[]"}, "one object"),
        ({"public_url": "mac.example.com"}, "such as https://"),
        ({"public_url": "http://mac.example.com"}, "should use https"),
        ({"public_url": "https://example.com/gateway"}, "no path"),
        ({"port": 70000}, "the command line: port"),
    ],
)
def test_a_mistake_stops_start_up_and_is_named(load, given, words):
    with pytest.raises(OwnerError) as raised:
        load(**given)
    assert words in str(raised.value)


@pytest.mark.parametrize("target", ["moved/config.toml", "config.toml"], ids=["to nowhere", "to itself"])
def test_a_linked_config_that_cannot_be_reached_is_an_error_and_not_the_defaults(tmp_path, target):
    (tmp_path / "config.toml").symlink_to(target)
    with pytest.raises(OwnerError, match=r"config\.toml cannot be read"):
        load_settings(tmp_path)
