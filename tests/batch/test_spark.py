import shutil
import sys
from datetime import date

import pytest

from rxvigil import RxvigilError
from rxvigil.batch.spark import extract_records
from rxvigil.batch.stored import read_records

TEXTS = [
    "Xeloda 500 mg, 3 tabs PO BID after meals x14 days held for grade 3 hand-foot syndrome.",
    "😊 Paracetamol 500 mg รับประทานครั้งละ 1 เม็ด วันละ 3 ครั้ง",
    "Blue mix 2.5 mL daily.",
    "",
]


@pytest.fixture(scope="module")
def spark():
    sql = pytest.importorskip("pyspark.sql")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        builder = sql.SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
        # The optimising compiler costs more than so short a session gains from it.
        with builder.config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1").getOrCreate() as session:
            yield session


def test_spark_gives_what_one_process_does(spark, run, tmp_path, example_note):
    (terms := tmp_path / "site.csv").write_text("blue mix,furosemide")
    rows = [(f"0{i}", text, 12, date(2024, 2, 1)) for i, text in enumerate([example_note, *TEXTS, None])]
    notes = spark.createDataFrame(rows, "ID string, `note.body` string, patient int, date date").repartition(3)
    records = extract_records(notes, text_column="note.body", terms=terms).cache()
    records.write.parquet(str(tmp_path / "spark"))
    notes.write.parquet(str(tmp_path / "notes"))
    run(tmp_path / "notes", "--text-column", "note.body", "--terms", terms, "-o", tmp_path / "one.parquet")

    made, expected = ({r["id"]: r for r in read_records(tmp_path / name)} for name in ("spark", "one.parquet"))
    assert (len(made), made) == (5, expected)
    assert made["03"]["medications"][0]["ingredients"] == ["furosemide"]
    (failed,) = records.where("error is not null").collect()
    assert (failed.id, failed.medications, "expected a string" in failed.error) == ("05", None, True)


def test_a_missing_column_is_refused_on_the_driver(spark):
    with pytest.raises(RxvigilError, match='no column is named "text"'):
        extract_records(spark.range(1))
