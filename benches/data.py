"""Write the benchmark inputs into DIR, the same bytes on every run.

usage: data.py DIR [ROWS]     ROWS defaults to 1,000,000 (about 100 MB a file)

people.csv   eight columns, some quoted, some non-ASCII
people.json  the same rows as one JSON array of strings; also people.ndjson and people.csv.gz
app.log      log lines; one in ten holds a password, one in twenty a wolf
parts/       the first 100,000 rows as people_part_N.csv, 50 rows a file
"""

import csv
import gzip
import json
import random
import sys
from pathlib import Path

FIRST = "Ada Björn Chen Dara Eli Farah Gus Hana Ivo José Kim Lena Mo Nia Omar Pia".split()
LAST = "Adler Brandt Costa Dubois Eriksen Fox García Hill Ito Jones Khan Lund O'Neil".split()
CITY = ["Oslo", "Lyon", "São Paulo", "Portland, OR", "Kyoto", "Accra", "Leeds", "Graz"]
WORDS = "order queue shipped retry cache index batch ready late paid open closed".split()
HEADER = ["id", "first_name", "last_name", "email", "city", "joined", "balance", "note"]


def person(number: int, rng: random.Random) -> list[str]:
    note = " ".join(rng.choices(WORDS, k=rng.randint(2, 7)))
    return [
        str(number),
        rng.choice(FIRST),
        rng.choice(LAST),
        f"user{rng.randrange(10**7)}@example.com",
        rng.choice(CITY),
        f"20{rng.randint(10, 25)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
        f"{rng.randrange(10**6) / 100:.2f}",
        f'said "{note}"' if rng.random() < 0.05 else note,
    ]


def log_line(row: list[str], rng: random.Random) -> str:
    draw = rng.random()
    tail = " ".join(rng.choices(WORDS, k=4))
    if draw < 0.10:
        tail = f"password: {rng.getrandbits(64):016x}"
    elif draw < 0.15:
        tail += " wolf"
    return f"{row[5]} INFO app|node{rng.randint(1, 9)}#{row[3]}#req{row[0]}|{row[7]} {tail}\n"


def write_csv(path: Path, rows: list[list[str]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as out:
        csv.writer(out, lineterminator="\n").writerows([HEADER, *rows])


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    folder, rng = Path(sys.argv[1]), random.Random(1)
    rows = [person(n + 1, rng) for n in range(int(sys.argv[2]) if sys.argv[2:] else 1_000_000)]
    (folder / "parts").mkdir(parents=True, exist_ok=True)
    write_csv(folder / "people.csv", rows)
    (folder / "people.csv.gz").write_bytes(
        gzip.compress((folder / "people.csv").read_bytes(), compresslevel=6, mtime=0)
    )
    objects = [
        json.dumps(dict(zip(HEADER, r)), ensure_ascii=False, separators=(",", ":")) for r in rows
    ]
    (folder / "people.ndjson").write_text("\n".join(objects) + "\n", encoding="utf-8")
    (folder / "people.json").write_text("[" + ",".join(objects) + "]\n", encoding="utf-8")
    (folder / "app.log").write_text("".join(log_line(r, rng) for r in rows), encoding="utf-8")
    for start in range(0, min(len(rows), 100_000), 50):
        write_csv(folder / "parts" / f"people_part_{start // 50 + 1}.csv", rows[start : start + 50])


if __name__ == "__main__":
    main()
