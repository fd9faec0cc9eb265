import pytest

from crowdcore import InputError
from crowdcore.online import POLICIES, Policy


def test_the_papers_sixteen_names_are_presets():
    ew = ["EW", "MAEW", "WAEW", "REW", "EW-Who", "REW-Who", "EW-All", "REW-All"]
    for name in [*ew, *(name.replace("EW", "GF") for name in ew)]:
        assert Policy.named(name.lower()).name == name
    assert Policy.named("GF-All") == Policy("gf", "reliable", "margin")
    assert Policy.named("log-odds") == Policy("log-odds")
    assert [name for name, policy in POLICIES.items() if policy.keeps_bound] == ["EW", "GF"]


@pytest.mark.parametrize(
    "setting",
    [
        {"eta": 0},
        {"eta": float("nan")},
        {"sigma": -1},
        {"delta": 0},
        {"beta": float("inf")},
        {"ask_rate": 2},
        {"who": "x"},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Policy(**setting)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="EW-Who"):
        Policy.named("best")


def test_essentials_forget_only_what_is_never_read():
    settings = {"sigma": 0.5, "delta": 0.5, "beta": 0.5}
    assert Policy.named("WAEW", **settings).essentials() == Policy.named("WAEW", beta=0.5)
    assert Policy.named("REW-Who", **settings).essentials() == Policy.named("REW-Who", sigma=0.5)
    assert Policy.named("REW-Who", ask_rate=0.1, **settings).essentials() == Policy.named("REW-Who", ask_rate=0.1)
