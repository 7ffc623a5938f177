"""Times each job against its peers, after checking that all of them produce the same data."""

import hashlib
import json
import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from measure import megabytes, seconds, shell

# A peer that is this many times slower than the best one is timed only once.
OUTCLASSED = 2
PORT = 19400
URL = f"http://127.0.0.1:{PORT}"
CURL = "curl -sS --fail --noproxy '*'"


def records(output: bytes) -> bytes:
    """NDJSON in one spelling, without the action lines of a bulk body."""
    lines = (line for line in output.splitlines() if not line.startswith(b'{"index":'))
    return "\n".join(json.dumps(json.loads(line)) for line in lines).encode()


@dataclass
class Job:
    target: float
    ours: str
    peers: dict[str, str]
    essence: Callable[[bytes], bytes] = bytes
    prepare: str = "true"
    rounds: int = 7


def duckdb(source: str, output_format: str = "json") -> str:
    return f"duckdb -c \"copy (from {source}) to '/dev/stdout' (format {output_format})\""


def repeated(command: str) -> str:
    return f"for _ in {{1..500}}; do {command}; done"


def indexed(_output: bytes) -> bytes:
    """The ids and documents that a load has left in the index."""
    shell(f"{CURL} -XPOST {URL}/people/_refresh")
    found = json.loads(shell(f"{CURL} '{URL}/people/_search?size=100000'"))["hits"]["hits"]
    if len(found) != 100_000:
        sys.exit(f"the index holds {len(found)} documents")
    return json.dumps(sorted((hit["_id"], hit["_source"]) for hit in found)).encode()


FILTERED = r"'\|.+#(.+)#.+\|'"
AROUND = r"'(?<=\|)(\w+)(?=#)'"
KEPT = "'|Filtered#$1#Filtered|'"
JSON_BODY = "-H 'Content-Type: application/json'"
FLOW = "csv2json | splitjson | es-put --index '${index_type}'"
COLUMNS = "id first_name last_name email city joined balance note".split()
AS_TEXT = ", ".join(f"{column}: 'varchar'" for column in COLUMNS)
MILLER = "mlr -S --icsv --ojsonl cat people.csv"

JOBS = {
    "literal": Job(
        1.5,
        "replacetext --strategy literal -s wolf -r WOLF app.log",
        {
            "rg": "rg --passthru -F wolf -r WOLF app.log",
            "sd": "sd -F wolf WOLF < app.log",
            "sed": "sed s/wolf/WOLF/g app.log",
        },
    ),
    "regex": Job(
        2.5,
        f"replacetext -s {FILTERED} -r {KEPT} app.log",
        {
            "rg -P": f"rg -P --passthru {FILTERED} -r {KEPT} app.log",
            "perl": r"perl -pe 's/\|.+#(.+)#.+\|/|Filtered#$1#Filtered|/g' app.log",
        },
    ),
    "lookaround": Job(
        1.5,
        f"replacetext -s {AROUND} -r '<$1>' app.log",
        {"rg -P": f"rg -P --passthru {AROUND} -r '<$1>' app.log"},
    ),
    "hash": Job(
        3,
        """replacetext -s 'password: (.*)' -r 'password: ${"$1":hash("SHA-256")}' app.log""",
        {
            "perl": "perl -MDigest::SHA=sha256_hex"
            """ -pe 's/password: (.*)/"password: " . sha256_hex($1)/e' app.log"""
        },
    ),
    "csv": Job(
        3,
        "csv2json --ndjson people.csv",
        {"DuckDB": duckdb("read_csv('people.csv', all_varchar = true)"), "Miller": MILLER},
        records,
    ),
    "gzip": Job(
        3,
        "csv2json --ndjson people.csv.gz",
        {"DuckDB": duckdb("read_csv('people.csv.gz', all_varchar = true)")},
        records,
    ),
    "json2csv": Job(
        1.5,
        "json2csv people.ndjson",
        {"DuckDB": duckdb(f"read_json('people.ndjson', columns = {{{AS_TEXT}}})", "csv")},
    ),
    "keep": Job(
        1.5,
        "updaterecord --keep id,first_name,email people.csv",
        {"qsv": "qsv select id,first_name,email people.csv"},
    ),
    "split": Job(
        5,
        "splitjson people.json",
        {
            "DuckDB": duckdb(
                f"read_json('people.json', format = 'array', columns = {{{AS_TEXT}}})"
            ),
            "jq": "jq -c '.[]' people.json",
            "jaq": "jaq -c '.[]' people.json",
        },
        records,
    ),
    "flow": Job(3, f"getfile people.csv | {FLOW} --dry-run", {"Miller": MILLER}, records),
    "attributes": Job(
        2,
        "getfile people.csv | csv2json | splitjson | evaluatejsonpath 'c=$.city' |"
        " updateattribute 'k=${c:toLower()}' | routeonattribute '${k:length():gt(2)}' |"
        " es-put --index '${index_type}' --dry-run",
        {"Miller": MILLER},
        records,
    ),
    "pass": Job(
        0.5,
        "updateattribute a=b other.ff",
        {"cat": "cat other.ff"},
        prepare="[ -e other.ff ] || getfile people.csv | csv2json | splitjson --to other > other.ff",
    ),
    "start": Job(1, repeated("el-eval -n '${literal(1):plus(1)}'"), {"jq": repeated("jq -n 1+1")}),
    "load": Job(
        0.85,
        f"getfile in --receipts | {FLOW} --url {URL} | ackfile in --move-to done",
        {
            "curl": "for body in bodies/*; do"
            f' printf \'%s\\n\' next "url {URL}/_bulk?filter_path=errors" "data-binary @$body"'
            " 'header Content-Type:application/x-ndjson' 'noproxy *'; done | tail -n +2 |"
            " curl --no-progress-meter --parallel --parallel-max 3 --config -"
        },
        indexed,
        f"rm -rf in done && cp -a parts in && sync && {CURL} -XDELETE '{URL}/people*' &&"
        f" {CURL} -XPUT {URL}/people {JSON_BODY}"
        """ -d '{"settings": {"max_result_window": 100000}}'""",
        # The server shares the machine, and its times scatter widely.
        rounds=21,
    ),
}


@contextmanager
def warm_server(job: Job) -> Iterator[None]:
    Path("bodies").mkdir(exist_ok=True)
    shell(f"getfile parts | {FLOW} --dry-run | split -l 2000 - bodies/")
    shell(f"opensearch-node start {PORT}")
    try:
        for _ in range(5):
            shell(job.prepare)
            shell(job.ours)
        yield
    finally:
        shell(f"opensearch-node stop {PORT}")


def compare(name: str, job: Job) -> None:
    def prepared(command: str) -> str:
        shell(job.prepare)
        return command

    commands = {"ours": job.ours, **job.peers}
    digests = {
        who: hashlib.sha256(job.essence(shell(prepared(command)))).digest()
        for who, command in commands.items()
    }
    if differing := [who for who in job.peers if digests[who] != digests["ours"]]:
        sys.exit(f"{name}: our data differs from that of {', '.join(differing)}")

    times = {who: [seconds(prepared(command))] for who, command in commands.items()}
    cutoff = OUTCLASSED * min(times[peer][0] for peer in job.peers)
    for _ in range(job.rounds - 1):
        for who, command in commands.items():
            if who == "ours" or times[who][0] < cutoff:
                times[who].append(seconds(prepared(command)))
    medians = {who: statistics.median(taken) for who, taken in times.items()}
    ours = medians.pop("ours")
    ratio = min(medians.values()) / ours
    peers = ", ".join(f"{who} {taken:.2f} s" for who, taken in medians.items())
    verdict = "met" if ratio >= job.target else "MISSED"
    memory = megabytes(prepared(job.ours))
    print(f"| {name} | {ours:.3f} s | {memory:.0f} MB | {peers} | {ratio:.2f} ", end="")
    print(f"| {job.target:g}, {verdict} |", flush=True)


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(JOBS):
        sys.exit(f"no job {', '.join(unknown)}; there are {', '.join(JOBS)}")
    print("| Job | Ours | Memory | Peers | Ratio | Target |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or JOBS:
        if name == "load":
            with warm_server(JOBS[name]):
                compare(name, JOBS[name])
        else:
            compare(name, JOBS[name])


if __name__ == "__main__":
    main()
