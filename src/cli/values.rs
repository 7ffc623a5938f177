//! Parsers of flag values, for clap's `value_parser`. Choices need none: derive `ValueEnum` and
//! give NiFi's spelling as an `alias`; letter case is ignored for every command.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;

/// `NAME=VALUE`, cut at the first `=`.
pub fn assignment(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err("expected a name, '=' and a value".to_owned()),
    }
}

type Assignments<'a> = Vec<(&'a str, &'a str)>;

/// Takes `NAME=VALUE... FILE...` apart. A word that starts as a path does is a file.
pub fn assignments_and_files(
    words: &[OsString],
) -> anyhow::Result<(Assignments<'_>, Vec<PathBuf>)> {
    fn assignment(word: &OsString) -> Option<(&str, &str)> {
        word.to_str().filter(|word| !starts_as_path(word))?.split_once('=')
    }
    let assignments: Vec<_> = words.iter().map_while(assignment).collect();
    let files = &words[assignments.len()..];
    if let Some((name, _)) = files.iter().find_map(assignment) {
        bail!(
            "{name}=... comes after a file; assignments go first, and a file with '=' in its name \
             needs ./ before it"
        );
    }
    Ok((assignments, files.iter().map(PathBuf::from).collect()))
}

pub fn starts_as_path(word: &str) -> bool {
    ["/", "./", "../"].iter().any(|start| word.starts_with(start))
}

/// `512`, `64KB` or `1.5 MB`, in powers of 1024.
pub fn size(text: &str) -> Result<u64, String> {
    let bytes = quantity(text).and_then(|(number, unit)| {
        let power = match unit.as_str() {
            "" | "b" => 0,
            "k" | "kb" | "kib" => 1,
            "m" | "mb" | "mib" => 2,
            "g" | "gb" | "gib" => 3,
            "t" | "tb" | "tib" => 4,
            _ => return None,
        };
        Some((number * 1024_f64.powi(power)) as u64)
    });
    bytes.ok_or_else(|| "expected a size such as 512, 64KB or 1 MB".to_owned())
}

/// A [`size`] of something held in memory, which cannot be nothing.
pub fn buffer_size(text: &str) -> Result<usize, String> {
    // Leaves room for sums and small multiples of a limit.
    const LARGEST: usize = usize::MAX >> 4;
    match size(text)? {
        0 => Err("the size must be at least 1 byte".to_owned()),
        bytes => Ok(bytes.min(LARGEST as u64) as usize),
    }
}

/// `30s`, `1m` or NiFi's `5 mins`. A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    // Any longer time is as good as for ever, and adding it to the clock could overflow.
    const CENTURY: f64 = 100.0 * 365.0 * 86_400.0;
    let time = quantity(text).and_then(|(number, unit)| {
        let seconds = match unit.as_str() {
            "ns" | "nano" | "nanos" | "nanosecond" | "nanoseconds" => 1e-9,
            "ms" | "milli" | "millis" | "millisecond" | "milliseconds" => 1e-3,
            "" | "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
            "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
            "h" | "hr" | "hrs" | "hour" | "hours" => 3600.0,
            "d" | "day" | "days" => 86_400.0,
            "w" | "wk" | "wks" | "week" | "weeks" => 604_800.0,
            _ => return None,
        };
        Some(Duration::from_secs_f64((number * seconds).min(CENTURY)))
    });
    time.ok_or_else(|| "expected a time such as 500ms, 30s, 5 min or 1h".to_owned())
}

/// A [`duration`] that is more than nothing.
pub fn time_limit(text: &str) -> Result<Duration, String> {
    let time = duration(text)?;
    if time.is_zero() { Err("the time must be more than zero".to_owned()) } else { Ok(time) }
}

/// A size as people read it: `812 B`, `1.5 KB`, `64 MB`.
pub fn show_size(bytes: u64) -> String {
    let units = ["B", "KB", "MB", "GB", "TB"];
    let power = (bytes.max(1).ilog(1024) as usize).min(units.len() - 1);
    let number = format!("{:.1}", bytes as f64 / 1024_f64.powi(power as i32));
    format!("{} {}", number.trim_end_matches(".0"), units[power])
}

/// Says that `what` takes more memory than `limit`, the value of `--max-buffer`.
pub fn over_max_buffer(what: &str, limit: usize) -> String {
    format!("{what} is over {}; raise --max-buffer", show_size(limit as u64))
}

/// `1 file`, `2 files`.
pub fn show_count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn quantity(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let digits = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, unit) = text.split_at(digits);
    Some((number.parse().ok()?, unit.trim_start().to_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_powers_of_1024() {
        assert_eq!(size("8 B"), Ok(8));
        assert_eq!(size("64kb"), Ok(65_536));
        assert_eq!(size("1.5 MB"), Ok(1_572_864));
        assert!(["", "MB", "-1", "1 XB", "1.2.3"].iter().all(|text| size(text).is_err()));
        assert_eq!([0, 1536, 64 << 20].map(show_size), ["0 B", "1.5 KB", "64 MB"]);
    }

    #[test]
    fn times_take_short_and_spelled_out_units() {
        assert_eq!(duration("1m"), Ok(Duration::from_secs(60)));
        assert_eq!(duration("30 Sec"), Ok(Duration::from_secs(30)));
        assert_eq!(duration("250 millis"), Ok(Duration::from_millis(250)));
        assert!(duration(&"9".repeat(400)).is_ok());
        assert!(duration("soon").is_err() && time_limit("0s").is_err());
    }
}
