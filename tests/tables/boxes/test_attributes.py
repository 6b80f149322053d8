import pytest
from box_scenes import box, cells, match_coco, truth_file, write

from acceptance.errors import InputError
from acceptance.spec.boxes import Boxes
from acceptance.tables.boxes import match

IMAGES = [{"id": 1, "file_name": "day/a.jpg", "height": 512}, {"id": 2, "file_name": "night/b.jpg"}]


def joined(folder, table):
    write(folder, {"images.csv": table})
    return match_coco(folder, truth_file([box(1)], IMAGES), [box(2, score=1)], attributes="images.csv")


@pytest.mark.parametrize(
    "table",
    [
        "image,light\nnight/b.jpg,dark\nday/a.jpg,sun\nother.jpg,\n",
        "image_id,light\n1.0,sun\n2.0,dark\n",
        "light,file_name\nsun,a.png\ndark,b.png\n",
        "Exported today\n\nImage_ID;Light\r\n1;sun\r\n2; dark\r\n;\r\n",
        "\ufefffolder\tlight\nday\tsun\nnight\tdark",
    ],
)
def test_an_images_attributes_are_on_all_of_its_rows(tmp_path, table):
    matched = joined(tmp_path, table)
    assert matched.columns["light"].tolist() == ["sun", "dark", "sun", "dark"]
    assert "light" in matched.image_columns


@pytest.mark.parametrize("lux", ["1.200", "1\u00a0200"])
def test_decimal_commas_become_points(tmp_path, lux):
    assert cells(joined(tmp_path, f"image;lux\na;{lux}\nb;0,5"), "image", "lux") == ["1200", "0.5"]


def test_a_sequence_column_makes_the_clusters(tmp_path):
    matched = joined(tmp_path, "image,sequence\na,drive 1\nb,drive 1")
    assert set(matched.columns["cluster"]) == {"sequence drive 1"}


@pytest.mark.parametrize(
    ("table", "rain"),
    [
        ("sequence,rain\n13,yes", ["yes", "yes"]),
        ("sequence,frame,rain\n0013,2,no\n0013,1,yes", ["yes", "no"]),
    ],
)
def test_a_sequence_has_one_row_or_one_for_each_frame(tmp_path, table, rain):
    write(tmp_path, {"0013.txt": "1,1,0,0,5,5\n2,1,0,0,5,5", "det.txt": "", "a.csv": table})
    matched = match(Boxes(format="mot", truth="0013.txt", detections="det.txt", attributes="a.csv"), tmp_path)
    assert cells(matched, "image", "rain") == rain


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("image,light\na,sun", "no row for the image night/b.jpg"),
        ("image,light\na,sun\nb,dark\nb,sun", "image b fits more than one row"),
        ("picture,light\na,sun\nb,dark", "no header names the images"),
        ("", "no header names the images"),
        ("image,light\na,sun\nb,dark,wet", "3: this line has 3 cells"),
        ("image,height\na,1\nb,2", "have 'height' already"),
        ("image;lux\na;1.200\nb;3", "decimal point or a decimal comma"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, table, message):
    with pytest.raises(InputError, match=rf"images\.csv:.*{message}"):
        joined(tmp_path, table)
