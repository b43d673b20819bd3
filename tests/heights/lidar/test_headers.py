import laspy
import pytest

from swardcast.errors import InputError
from swardcast.heights.lidar import headers
from swardcast.heights.lidar.clouds import open_cloud


@pytest.mark.parametrize(
    ("limit", "what"), [("MAX_RECORDS", "records"), ("MAX_LAZ_CHUNKS", "chunks")]
)
def test_a_count_past_its_limit_is_not_called_damage(tmp_path, monkeypatch, limit, what):
    points = laspy.LasData(laspy.LasHeader())
    points.x = points.y = points.z = [1.0, 2.0]
    points.write(tmp_path / "a.laz")
    monkeypatch.setattr(headers, limit, 0)
    with pytest.raises(InputError, match=f"has 1 {what}, and the limit is 0"):
        open_cloud(tmp_path / "a.laz", None, None)
