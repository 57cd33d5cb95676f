import pytest

from gateway.agents import SCOPES, Grant, Tier
from gateway.calls.policy import Policy
from gateway.errors import OwnerError
from gateway.settings import Settings
from gateway.tools.registry import declared_actions
from tests.support.gateways import ThreadGateway
from tests.support.notes import new_note, note_titles, sent_mail

ACTIONS = {action.full_name: action for action in declared_actions()}
MAIL = {"to": "someone@example.com", "subject": "Sample", "body": "Sample text."}
EVERYTHING = " ".join(SCOPES)


def listed(agent):
    names = set()
    for name, tool in agent.tools().items():
        whole = None in {action.name for action in ACTIONS.values() if action.tool == name}
        names |= {name} if whole else {f"{name}.{each}" for each in tool["inputSchema"]["properties"]["action"]["enum"]}
    return names - {name for name in names if name.startswith("gateway.")}


def plausible(action):
    """Arguments that pass validation and reach the action's own tier."""
    wanted = [
        *action.signature.required,
        *(action.signature.public_names[name] for name in (action.lower.without[:1] if action.lower else ())),
    ]
    values = {"boolean": True, "integer": 1, "number": 1, "string": "sample", "array": []}
    schemas = action.signature.properties
    return {name: schemas[name].get("enum", [values[schemas[name]["type"]]])[0] for name in wanted}


@pytest.fixture(scope="module")
def dry(tmp_path_factory):
    """With the default `blocked` tier, and on a dry run so that a mistake in the policy could do no harm."""
    with ThreadGateway(tmp_path_factory.mktemp("dry"), enable_unsafe=True, dry_run=True) as gateway:
        yield gateway


@pytest.mark.parametrize("tier", SCOPES)
def test_an_agent_lists_exactly_the_actions_of_its_tier(dry, tier):
    expected = {
        name
        for name, action in ACTIONS.items()
        if action.supported and tier in (action.tier, action.lower and action.lower.tier)
    }
    assert listed(dry.agent(tier)) == expected


@pytest.mark.parametrize("tier", [*SCOPES, Tier.BLOCKED])
def test_no_action_runs_for_an_agent_with_every_tier_but_its_own(dry, tier):
    me = dry.agent(*(SCOPES.keys() - {tier}))
    refusal = "blocked" if tier is Tier.BLOCKED else "not_allowed"
    for name, action in ACTIONS.items():
        if action.tier is tier:
            assert me.error(name, **plausible(action))["code"] == refusal, name
        if action.lower and action.lower.tier is tier:
            assert me.error(name)["code"] == refusal, name


@pytest.mark.parametrize("tier", SCOPES)
def test_each_tier_alone_is_refused_every_action_of_every_other(tier, tmp_path):
    policy = Policy(Settings(home=tmp_path, enable_unsafe=True), ACTIONS.values())
    for action in ACTIONS.values():
        assert policy.at(action.tier, Grant(frozenset({tier})), action).refused == (action.tier is not tier), (
            action.full_name
        )


@pytest.mark.parametrize(
    ("settings", "tiers", "name", "arguments", "verdict"),
    [
        ({}, "protected", "apple_mail.send", MAIL, "ask"),
        ({"unprotected": ["send"]}, "protected", "apple_mail.send", MAIL, "run"),
        ({"unprotected": [" Apple_Mail.Send "]}, "protected", "apple_mail.send", MAIL, "run"),
        ({"unprotected": ["send"]}, "write control read", "apple_mail.send", MAIL, "not_allowed"),
        ({"unprotected": ["send"], "protected": ["send"]}, "protected", "apple_mail.send", MAIL, "ask"),
        ({"unprotected": ["send"], "blocked": ["apple_mail"]}, "protected", "apple_mail.send", MAIL, "blocked"),
        ({"protected": ["mute"]}, "control", "apple_volume.mute", {}, "ask"),
        ({"protected": ["mute"]}, "protected", "apple_volume.mute", {}, "not_allowed"),
        ({"protected": ["mute"]}, "control", "hs_audio_volume", {"muted": True}, "ask"),
        ({"protected": ["mute"]}, "control", "hs_audio_volume", {"volume": 5}, "run"),
        ({"blocked": ["apple_volume.set"]}, "control", "hs_audio_volume", {"volume": 5}, "blocked"),
        ({"blocked": ["apple_volume.set"]}, "observe", "hs_audio_volume", {}, "run"),
        ({"blocked": ["hs_audio_volume"]}, "control", "apple_volume.up", {}, "blocked"),
        ({}, "control", "hs_audio_volume", {}, "not_allowed"),
        ({}, "observe", "hs_audio_volume", {"volume": 0}, "not_allowed"),
        ({}, EVERYTHING, "hs_eval", {"code": "x"}, "not_allowed"),
        ({"enable_unsafe": True}, "unsafe", "hs_eval", {"code": "x"}, "ask"),
        ({"enable_unsafe": True, "unprotected": ["hs_eval"]}, "unsafe", "hs_eval", {"code": "x"}, "ask"),
        ({}, EVERYTHING, "apple_system.restart", {}, "blocked"),
        ({"unprotected": ["restart"]}, EVERYTHING, "apple_system.restart", {}, "blocked"),
        ({"unblocked": ["restart"]}, "protected", "apple_system.restart", {}, "ask"),
        ({"unblocked": ["restart"], "unprotected": ["restart"]}, "protected", "apple_system.restart", {}, "ask"),
        ({"unblocked": ["restart"]}, "control", "apple_system.restart", {}, "not_allowed"),
        ({"unblocked": ["restart"]}, "protected", "apple_system.shutdown", {}, "blocked"),
        ({"unblocked": ["restart"], "blocked": ["restart"]}, "protected", "apple_system.restart", {}, "blocked"),
    ],
)
def test_overrides_change_the_need_for_approval_and_never_the_scope(
    tmp_path, settings, tiers, name, arguments, verdict
):
    policy, action = Policy(Settings(home=tmp_path, **settings), ACTIONS.values()), ACTIONS[name]
    decision = policy.decide(Grant(frozenset(map(Tier, tiers.split()))), action, action.signature.validate(arguments))
    assert decision.verdict == verdict, decision.reason


def test_a_mistyped_override_is_named(tmp_path):
    with pytest.raises(OwnerError, match=r"blocked: .*'apple_mail.snd'.*apple_mail\.send"):
        Policy(Settings(home=tmp_path, blocked=["apple_mail.snd"]), ACTIONS.values())


def test_a_tool_list_limits_what_is_listed_and_what_runs(agent):
    me = agent(tools=frozenset({"hs_health", "apple_volume.get"}))
    assert listed(me) == {"hs_health", "apple_volume.get"}
    me.ok("apple_volume.get")
    assert me.error("apple_volume.set", level=1)["code"] == me.error("hs_audio_volume")["code"] == "not_allowed"


def test_arguments_of_a_higher_tier_are_not_listed(agent):
    tool = agent("observe").tools()["hs_audio_volume"]
    assert (list(tool["inputSchema"]["properties"]), tool["annotations"]["readOnlyHint"]) == (["direction"], True)
    assert "readOnlyHint" not in agent("control").tools()["hs_audio_volume"]["annotations"]


def test_overrides_hold_through_the_whole_path(start_gateway):
    gateway = start_gateway(unprotected=["send"], protected=["apple_volume.set"], blocked=["apple_notes.delete"])
    me = gateway.agent(protected_per_minute=2)
    me.ok("apple_mail.send", **MAIL)
    assert me.approved("apple_volume.set", level=12)["volume"] == 12
    assert me.error("apple_mail.send", **MAIL)["code"] == "rate_limited"
    assert len(sent_mail(gateway.world)) == 1
    assert me.error("apple_notes.move", id=new_note(me), folder="iCloud/Recently Deleted")["code"] == "blocked"
    assert "Scratch note" in note_titles(me)


def test_a_dry_run_previews_and_changes_nothing(agent):
    owner, me, blind = agent(), agent(dry_run=True), agent("protected", dry_run=True)
    note, volume = new_note(owner, "Secret plans"), owner.ok("apple_volume.get")
    preview = me.call("apple_notes.delete", id=note)["preview"]
    assert (preview["needs_approval"], "Secret plans" in str(preview)) == (True, True)
    assert me.call("apple_volume.set", level=3)["status"] == me.call("apple_volume.get")["status"] == "dry_run"
    assert blind.call("apple_notes.delete", id=note)["status"] == "dry_run"
    assert "Secret" not in str(blind.content)
    assert me.ok("gateway.status")["open_approvals"] == []
    assert (owner.ok("apple_volume.get"), "Secret plans" in note_titles(owner)) == (volume, True)
