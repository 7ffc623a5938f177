"""Shows that memory stays flat and time linear, from 200 MB of input to 2 GB."""

import sys
from pathlib import Path

from measure import megabytes, seconds, shell

# For each input, a command that writes it with its rows repeated $n times, and the smaller $n.
INPUTS = {
    "csv": ("head -1 people.csv; for _ in $(seq $n); do tail -n +2 people.csv; done", 2),
    "json": (
        (
            "printf '['; for _ in $(seq $n); do tail -c +2 people.json | head -c -2; printf ,; done;"
            " echo '{}]'"
        ),
        1,
    ),
    "ndjson": ("for _ in $(seq $n); do cat people.ndjson; done", 1),
    "log": ("for _ in $(seq $n); do cat app.log; done", 2),
}

COMMANDS = {
    "csv": [
        "csv2json $f",
        "csv2json -F $f",
        "cat $f | csv2json",
        "cat $f | csv2json -F",
        "updaterecord 'email=${field.value:toUpper()}' $f",
        "convertrecord $f --output-format parquet",
        "convertrecord --type id=int --type balance=decimal:2 $f -o made.parquet",
        "splitrecord -F --by city $f",
        "queryrecord 'select city, sum(balance) from FLOWFILE group by city' $f",
        "getfile $f | convertrecord | es-put --index i --dry-run",
        "getfile $f | csv2json | splitjson | es-put --index i --dry-run",
    ],
    "json": ["splitjson $f", "splitjson -F $f", "cat $f | splitjson", "cat $f | splitjson -F"],
    "ndjson": ["json2csv $f"],
    "log": [
        "replacetext -s wolf -r WOLF $f",
        "replacetext -s '#(.+)#' -r '$1' $f",
        """replacetext -s 'password: (.*)' -r '${"$1":hash("SHA-256")}' $f""",
        "splittext -F $f",
    ],
}


def main() -> None:
    print("| Command | 200 MB | 2 GB | Time grows |\n|---|---|---|---|")
    for kind, (recipe, copies) in INPUTS.items():
        commands = [it for it in COMMANDS[kind] if any(word in it for word in sys.argv[1:] or [""])]
        if not commands:
            continue
        files = {Path(f"scale-{times}.{kind}"): times * copies for times in (1, 10)}
        try:
            for file, count in files.items():
                shell(f"n={count}; {{ {recipe}; }} > {file}; sync")
            for command in commands:
                runs = [f"f={file}; {command}" for file in files]
                memory = [megabytes(run) for run in runs]
                times = [min(seconds(run), seconds(run)) for run in runs]
                cells = " | ".join(f"{t:.2f} s, {m:.0f} MB" for t, m in zip(times, memory))
                shown = command.replace("|", r"\|")
                print(f"| `{shown}` | {cells} | {times[1] / times[0]:.1f} |", flush=True)
        finally:
            for file in files:
                file.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
