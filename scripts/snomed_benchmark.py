"""Generate an RF2 release of real size, and time the upper-concept mapper's loading of it in a fresh process."""

import argparse
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from rxvigil.terminology.snomed import UPPER, UpperConcepts
from rxvigil.terminology.snomed_release import IS_A

MODULE, FINDING_SITE = 900000000000207008, 363698007
MAX_SECONDS, MAX_BYTES = 20, 10**9


def generate(path: Path, concepts: int, rows: int) -> None:
    """A zipped Full release, the slower kind, in which every concept lies under an upper concept.

    Half of the concepts have a second parent. The other rows are attributes, and retired IS-A rows in two versions.
    """
    rng = random.Random(0)
    ids = [*map(int, UPPER), *range(10**15 + 1, 10**15 + 1 + concepts - len(UPPER))]
    trees = len(UPPER)
    versions: list[tuple[int, int, int, int, int, int]] = []
    for i in range(trees, concepts):
        for _ in range(1 + i % 2):
            parent = ids[i % trees + trees * rng.randrange(i // trees)]
            versions.append((len(versions), 20200131, 1, ids[i], parent, IS_A))
    while len(versions) < rows:
        number, source, destination = len(versions), rng.choice(ids), rng.choice(ids)
        if number % 4 or number == rows - 1:
            versions.append((number, 20200131, 1, source, destination, FINDING_SITE))
        else:
            versions += [
                (number, 20020131, 1, source, destination, IS_A),
                (number, 20240131, 0, source, destination, IS_A),
            ]
    rng.shuffle(versions)
    with tempfile.TemporaryDirectory() as folder, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with Path(folder, "sct2_Concept_Full_INT_20240131.txt").open("w", newline="\r\n") as file:
            file.write("id\teffectiveTime\tactive\tmoduleId\tdefinitionStatusId\n")
            file.writelines(f"{id_}\t20200131\t1\t{MODULE}\t900000000000074008\n" for id_ in ids)
        with Path(folder, "sct2_Relationship_Full_INT_20240131.txt").open("w", newline="\r\n") as file:
            file.write("id\teffectiveTime\tactive\tmoduleId\tsourceId\tdestinationId\trelationshipGroup\t")
            file.write("typeId\tcharacteristicTypeId\tmodifierId\n")
            file.writelines(
                f"{10**9 + id_}\t{date}\t{active}\t{MODULE}\t{source}\t{destination}\t0\t{kind}\t"
                "900000000000011006\t900000000000451002\n"
                for id_, date, active, source, destination, kind in versions
            )
        for written in Path(folder).iterdir():
            archive.write(written, f"Full/Terminology/{written.name}")


def measure(release: Path) -> tuple[int, float, float, int]:
    """Concepts labelled, wall seconds, CPU seconds and the process's peak bytes."""
    wall, cpu = time.perf_counter(), time.process_time()
    labelled = len(UpperConcepts.load(release).labels)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return labelled, time.perf_counter() - wall, time.process_time() - cpu, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concepts", type=int, default=400_000)
    parser.add_argument("--rows", type=int, default=3_000_000)
    arguments = parser.parse_args()
    fresh = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        release = Path(folder, "release.zip")
        pool.submit(generate, release, arguments.concepts, arguments.rows).result()
        labelled, wall, cpu, peak = pool.submit(measure, release).result()
    print(f"{labelled:,} concepts labelled in {wall:.1f} s ({cpu:.1f} s of CPU); peak memory {peak / 10**6:.0f} MB")
    if labelled != arguments.concepts or wall > MAX_SECONDS or peak > MAX_BYTES:
        sys.exit(f"Expected all {arguments.concepts:,} concepts within {MAX_SECONDS} s and {MAX_BYTES // 10**6} MB.")


if __name__ == "__main__":
    main()
