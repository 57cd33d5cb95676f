import pytest

from gateway.simulator.events.scripts import run
from gateway.workers.applescript.failures import Refusal, Unsupported


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ('return "a \\"b\\" -- c\\n"', 'a "b" -- c\n'),
        ("-- a comment\r\ndelay 0\r\nRETURN 2 + 3 * (4 - -1)\r\nreturn 0", "17"),
        ('"half: " & 1 / 2', "half: 0.5"),
    ],
)
def test_the_modelled_subset_runs(source, output):
    assert run(source)["output"] == output


def test_error_raises_its_number():
    with pytest.raises(Refusal) as caught:
        run('error "No" number -128')
    assert caught.value.number == -128


@pytest.mark.parametrize(
    "source",
    [
        'do shell script "true"',
        'return 1\ntell application "Finder" to quit',
        "return (1",
        'return "a',
        "(" * 9999,
        "1 +",
    ],
    ids=range(6),
)
def test_anything_else_fails_loudly(source):
    with pytest.raises(Unsupported):
        run(source)
