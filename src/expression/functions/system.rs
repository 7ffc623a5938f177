//! Values that come from the process and the machine, where NiFi asks its server.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::net::{IpAddr, Ipv4Addr};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};

use super::prelude::*;
use crate::flowfile::identity;

/// Names the file in which `nextInt()` counts.
const COUNTER_VARIABLE: &str = "FLOWFILE_COUNTER";

pub(super) const FAMILY: Family = Family {
    title: "The process and the machine",
    functions: &[
        function("UUID", Type::String, Body::Source(|_| Ok(identity::random().into())))
            .varies()
            .summary("A new random UUID. For one that is the same on a replay, read the attribute `uuid`.")
            .examples(&[("", "${UUID()}", "0b9f5c1e-7d42-4a6b-9c3e-58f1a2d4e607")]),
        function("random", Type::Whole, Body::Source(|_| Ok(fastrand::i64(0..).into())))
            .varies()
            .summary("A random number from 0 to 2^63-1. It is not fit for secrets.")
            .examples(&[("", "${random():mod(6):plus(1)}", "4")]),
        function("nextInt", Type::Whole, Body::Source(next_int))
            .varies()
            .summary("A counter that starts at 0 in each run of a command, shared by all its expressions. If the variable `FLOWFILE_COUNTER` names a file, it counts there instead, across commands and runs.")
            .examples(&[("", "${nextInt()}", "0")]),
        function("hostname", Type::String, Body::Source(hostname))
            .takes(&[boolean("qualified").optional().fixed()])
            .varies()
            .summary("This machine's name, up to its first dot. If `qualified` is true, the full name that the resolver gives for it.")
            .examples(&[("", "${hostname()}", "ingest1")]),
        function("ip", Type::String, Body::Source(|_| Ok(ADDRESS.to_string().into())))
            .varies()
            .summary("The address that this machine's name resolves to, IPv4 if it has one. If it has none, 127.0.0.1.")
            .examples(&[("", "${ip()}", "192.0.2.7")]),
        function("thread", Type::String, Body::Source(thread))
            .varies()
            .summary("The name of the evaluating thread: `main`, or `worker` where a command works in parallel.")
            .examples(&[("", "${thread()}", "main")]),
        function("getStateValue", Type::String, Body::Source(|_| Ok(Value::Null)))
            .takes(&[text("key")])
            .summary("Always null, as for a key that NiFi has not stored yet: the commands keep no state.")
            .examples(&[("", "${getStateValue('count'):replaceNull(0)}", "0")]),
    ],
};

static HOST: LazyLock<String> =
    LazyLock::new(|| rustix::system::uname().nodename().to_string_lossy().into_owned());

static ADDRESS: LazyLock<IpAddr> = LazyLock::new(|| {
    let addresses = dns_lookup::lookup_host(&HOST).into_iter().flatten();
    addresses.min_by_key(IpAddr::is_ipv6).unwrap_or(Ipv4Addr::LOCALHOST.into())
});

static QUALIFIED_HOST: LazyLock<String> = LazyLock::new(|| {
    // A loopback address may go by `localhost`, which says nothing about this machine.
    let name = dns_lookup::lookup_addr(&ADDRESS).ok();
    name.filter(|name| first_label(name) == first_label(&HOST)).unwrap_or_else(|| HOST.clone())
});

fn first_label(name: &str) -> &str {
    name.split_once('.').map_or(name, |(label, _)| label)
}

fn hostname(args: Arguments<'_>) -> Outcome<'_> {
    let is_qualified = args.value(0)?.to_boolean() == Some(true);
    let name = if is_qualified { &QUALIFIED_HOST } else { first_label(&HOST) };
    Ok(Cow::Borrowed(name).into())
}

thread_local! {
    /// During a rehearsal, how many numbers it has drawn.
    static REHEARSED: Cell<Option<i64>> = const { Cell::new(None) };
}

/// Runs a first pass over some data, in which `nextInt()` gives the numbers that the second will
/// get, and uses none of them up.
pub(crate) fn rehearse<T>(pass: impl FnOnce() -> T) -> T {
    let outer = REHEARSED.replace(Some(0));
    let result = pass();
    REHEARSED.set(outer);
    result
}

fn next_int(_: Arguments<'_>) -> Outcome<'_> {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    let rehearsed = REHEARSED.replace(REHEARSED.get().map(|count| count + 1));
    let step = i64::from(rehearsed.is_none());
    let next = match std::env::var_os(COUNTER_VARIABLE).filter(|it| !it.is_empty()) {
        None => NEXT.fetch_add(step, Ordering::Relaxed),
        Some(path) => count_in(path.as_ref(), step).map_err(|error| {
            EvalError::new(format!("{COUNTER_VARIABLE}: {}: {error}", path.display()))
        })?,
    };
    Ok(next.saturating_add(rehearsed.unwrap_or(0)).into())
}

/// The file holds the next number, which never gets shorter.
fn count_in(path: &Path, step: i64) -> io::Result<i64> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    let number: i64 = match io::read_to_string(&file)?.trim() {
        "" => 0,
        text => text.parse().map_err(|_| io::Error::other("it holds no number"))?,
    };
    file.write_all_at(format!("{}\n", number.saturating_add(step)).as_bytes(), 0)?;
    Ok(number)
}

fn thread(_: Arguments<'_>) -> Outcome<'_> {
    Ok(std::thread::current().name().unwrap_or("worker").to_owned().into())
}
