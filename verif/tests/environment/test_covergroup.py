"""Bins and crosses count what was sampled, and lanes pack as the RTL lays them out."""

import enum

from dovela_verif.uvm import FLAG, Covergroup, pack_lanes, unpack_lanes


class Mode(enum.Enum):
    NARROW = 0
    WIDE = 1


def test_points_and_crosses_count_their_samples():
    sizes = {"one": 1, "few": range(2, 5), "odd": lambda size: size % 2, "round": {16, 32}}
    group = Covergroup("g", size=sizes, mode=Mode, stall=FLAG)
    group.cross("mode", "stall", ignore=lambda mode, stall: (mode, stall) == ("wide", "yes"))
    group.sample(size=3, mode=Mode.NARROW, stall=True)
    group.sample(size=3, mode=Mode.NARROW, stall=True)
    group.sample(size=6, mode=Mode.WIDE, stall=True)
    group.sample(size=32, stall=False)
    assert group.hits() == {
        "g.size": {"one": 0, "few": 2, "odd": 2, "round": 1},
        "g.mode": {"narrow": 2, "wide": 1},
        "g.stall": {"no": 1, "yes": 3},
        "g.mode,stall": {"narrow,no": 0, "narrow,yes": 2, "wide,no": 0},
    }


def test_lane_zero_is_lowest_and_signs_survive():
    assert pack_lanes([1, -1, -8], 4) == 0x8F1
    assert unpack_lanes(0x8F1, 4, 3).tolist() == [1, 15, 8]
    assert unpack_lanes(0x8F1, 4, 3, signed=True).tolist() == [1, -1, -8]
