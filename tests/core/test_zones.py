from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from pathlens.core.errors import InputError
from pathlens.core.zones import instants_of, local_times, zone_info

ZONES = ["Europe/Lisbon", "America/Vancouver", "Australia/Lord_Howe", "Pacific/Apia", "UTC"]
EPOCH = datetime(1970, 1, 1)


def moments(count):
    """Every half hour of 2011, when Samoa skipped a day, and times scattered over a century."""
    year = datetime(2011, 1, 1, tzinfo=UTC).timestamp() + 1800.0 * np.arange(366 * 48)
    return np.r_[year, np.random.default_rng(0).integers(0, 3 * 10**9, count)]


@pytest.mark.parametrize("zone", ZONES)
def test_clock_times_agree_with_the_standard_library(zone):
    seconds = moments(300)
    expected = [datetime.fromtimestamp(s, zone_info(zone)).replace(tzinfo=None) for s in seconds]
    assert local_times(seconds, zone).to_list() == expected


@pytest.mark.parametrize("zone", ZONES)
def test_instants_agree_with_the_standard_library(zone):
    shown = moments(300)
    clocks = [(EPOCH + timedelta(seconds=s)).replace(tzinfo=zone_info(zone)) for s in shown]
    first, last = instants_of(shown, zone)
    assert first.tolist() == [clock.timestamp() for clock in clocks]
    assert last.tolist() == [max(c.timestamp(), c.replace(fold=1).timestamp()) for c in clocks]


def test_vancouver_stays_on_summer_time_from_2026():
    start = datetime.fromisoformat("2026-12-15T07:30:00-07:00").timestamp()
    assert local_times(np.array([start]), "America/Vancouver")[0] == datetime(2026, 12, 15, 7, 30)


def test_unknown_times_stay_unknown():
    assert local_times(np.array([np.nan, np.inf]), "Asia/Tokyo").to_list() == [None, None]
    assert local_times(np.empty(0), "Asia/Tokyo").is_empty()


@pytest.mark.parametrize("name", ["Lisbon", "../zones", "", "Europe"])
def test_other_names_are_refused(name):
    with pytest.raises(InputError, match="not a time zone"):
        zone_info(name)
