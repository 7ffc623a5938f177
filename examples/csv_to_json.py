"""A stage for executescript: turns CSV into a JSON array, and names the result.

getfile in | executescript -- python3 csv_to_json.py | splitjson | es-put --index '${index_type}'
"""

import csv
import io
import json
import os
import sys
from pathlib import Path

stem = Path(os.environ["FLOWFILE_ATTR_filename"]).stem
text = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", newline="")
json.dump(list(csv.DictReader(text, strict=True)), sys.stdout)

attributes = {"filename": f"{stem}.json", "index_type": stem.lower().split("_part")[0]}
Path(os.environ["FLOWFILE_SET"]).write_text(json.dumps(attributes))
