//! Recognises files that are given as CSV by mistake.

/// Enough bytes to match any signature. None of them goes on after a line end.
pub const SIGNATURE_LENGTH: usize = 16;

const WORKBOOK: &str = "a workbook or zip archive: save the sheet as CSV, or unpack it with unzip";
const JSON: &str = "JSON: splitjson and es-put read it as it is (if it is CSV, give --delimiter)";
const MARKUP: &str =
    "an HTML or XML document: export the table as CSV (if it is CSV, give --delimiter)";

const SIGNATURES: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", WORKBOOK),
    (b"PK\x05\x06", WORKBOOK),
    (b"\xD0\xCF\x11\xE0", "an Excel workbook (.xls): save the sheet as CSV"),
    (b"\x1F\x8B", "compressed with gzip: pipe it through zcat or gunzip"),
    (b"\xFD7zXZ\0", "compressed with xz: pipe it through xzcat"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd: pipe it through zstdcat"),
    (b"\x04\x22\x4D\x18", "compressed with lz4: pipe it through lz4cat"),
    (b"7z\xBC\xAF\x27\x1C", "a compressed 7z archive: unpack it first"),
    (b"PAR1\x15", "a Parquet file: export the table as CSV"),
    (b"SQLite format 3\0", "an SQLite database: export the table as CSV"),
    (b"%PDF-", "a PDF document: export the table as CSV"),
];

/// These could also begin a cell.
const TEXT_SIGNATURES: &[(&[u8], &str)] = &[
    (b"<?xml", MARKUP),
    (b"<!DOCTYPE", MARKUP),
    (b"<!doctype", MARKUP),
    (b"<html", MARKUP),
    (b"{\"", JSON),
    (b"[{", JSON),
    (b"[ {", JSON),
    (b"[\n", JSON),
    (b"[\r", JSON),
    (b"{ \"", JSON),
    (b"{\r", JSON),
    (b"{\n", JSON),
];

/// What the content that begins with `start` is and what to do about it, if it is not CSV.
pub fn identify(start: &[u8], is_separator_stated: bool) -> Option<&'static str> {
    if start.starts_with(b"BZh") && start.get(4..10) == Some(b"1AY&SY") {
        return Some("compressed with bzip2: pipe it through bzcat");
    }
    let doubtful = if is_separator_stated { &[] } else { TEXT_SIGNATURES };
    let found =
        SIGNATURES.iter().chain(doubtful).find(|(signature, _)| start.starts_with(signature));
    found.map(|&(_, description)| description)
}
