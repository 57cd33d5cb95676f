import asyncio

import pytest

from gateway.simulator.commands import NotModelled, prefix, recorded
from gateway.simulator.samples import opened
from gateway.simulator.world import World
from gateway.workers.commands import Commands, Flag


@pytest.fixture
def world(tmp_path):
    opened.fill(world := World(tmp_path))
    return world


def run(world, *argv):
    return asyncio.run(Commands(prefix(world.home)).run(1, argv, 30))


def test_open_records_what_it_opened(world):
    run(world, "/usr/bin/open", Flag("-g"), Flag("-a"), "Säfari", "https://example.com/", world.home).check()
    assert world.read("opened") == [
        {"app": "Säfari", "flags": ["-g"], "urls": ["https://example.com/"], "paths": [str(world.home)]}
    ]


def test_open_fails_on_a_missing_file(world):
    assert run(world, "/usr/bin/open", world.home / "absent").status == 1
    assert world.read("opened") == []


@pytest.mark.parametrize("argv", [["/usr/bin/unheard-of"], ["/usr/bin/open", Flag("--args")]])
def test_what_is_not_modelled_fails_loudly(world, argv):
    with pytest.raises(RuntimeError, match="does not model"):
        run(world, *argv)


def test_a_fault_in_a_model_does_not_pass_for_the_programs_failure(world):
    world.write("opened", {})
    with pytest.raises(RuntimeError, match="AttributeError"):
        run(world, "/usr/bin/open", "https://example.com/")


def test_recorded_output_is_given_only_for_its_own_arguments():
    assert recorded({("-g", "batt"): "full"}, ["-g", "batt"]) == "full"
    with pytest.raises(NotModelled):
        recorded({("-g", "batt"): "full"}, ["-g"])
