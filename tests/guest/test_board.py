from support.guest import Guest
from support.tool import pathline, rows


def test_records_over_ssh(tmp_path):
    with Guest("arm64", tmp_path) as guest:
        pathline("record", *guest.over_ssh(), "-o", tmp_path / "a.plc", "-a", "-d", "1")
    assert rows(tmp_path / "a.plc", "summary")[0]["samples"] > 0
