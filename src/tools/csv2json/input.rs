//! Reading CSV in a command: the flags that describe it, and the loop over its blocks.

use std::time::Duration;

use anyhow::ensure;

use crate::stage::{self, Body, Common, Item, Output, Part, parallel};
use crate::table::dialect::{self, Quote};
use crate::table::{self, BadRow, Block, Header, Layout, Next, Options, Reader};
use crate::text::Charset;

#[derive(clap::Args)]
pub struct CsvArgs {
    /// A character, or tab [default: one of , ; tab |]
    #[arg(short, long, value_name = "CHAR", value_parser = dialect::parse_separator)]
    delimiter: Option<u8>,

    /// The quote character, or none
    #[arg(long, value_name = "CHAR", default_value = "\"", hide_short_help = true)]
    quote: Quote,

    /// The encoding, if no mark tells it
    #[arg(long, value_name = "NAME", default_value = "UTF-8")]
    charset: Charset,

    /// Pass over N lines above the header, blank ones too
    #[arg(long, value_name = "N")]
    skip_rows: Option<u64>,

    /// Keep extra cells rather than fail their row
    #[arg(long)]
    ragged: bool,
}

impl CsvArgs {
    pub fn into_options(self, header: Header, common: &Common) -> anyhow::Result<Options> {
        let Quote(quote) = self.quote;
        ensure!(
            quote.is_none() || quote != self.delimiter,
            "--delimiter and --quote must be different characters"
        );
        Ok(Options {
            separator: self.delimiter,
            quote,
            charset: self.charset,
            skip_lines: self.skip_rows,
            header,
            is_ragged: self.ragged,
            limit: common.max_buffer,
        })
    }
}

impl table::Input for Body<'_> {
    fn stalls_for(&self, patience: Duration) -> bool {
        Body::stalls_for(self, patience)
    }
}

impl From<table::Error> for stage::Error {
    fn from(error: table::Error) -> Self {
        match error {
            table::Error::Io(error) => error.into(),
            other => Self::failed(other),
        }
    }
}

/// Runs `work` on each block, several at a time, and gives its results to `deliver` in order.
/// Results are reused, so `work` may find the remains of an earlier one.
pub fn map_blocks<T: Default + Send>(
    mut reader: Reader<impl table::Input>,
    work: impl Fn(&Block, &mut T) -> Result<(), table::Error> + Sync,
    mut deliver: impl FnMut(&Block, &T) -> stage::Result<()>,
) -> stage::Result<()> {
    let work = |(block, mut result): (Block, T)| {
        let verdict = work(&block, &mut result);
        ((block, result), verdict)
    };
    // The rows before a fault are delivered too, so that it makes no difference where blocks end.
    let mut finish = |(job, verdict): ((Block, T), Result<(), table::Error>)| {
        deliver(&job.0, &job.1)?;
        verdict?;
        Ok::<_, stage::Error>(job)
    };
    parallel::with_pool(work, |pool| {
        let mut spare: Vec<(Block, T)> = Vec::new();
        loop {
            let mut job = spare.pop().unwrap_or_default();
            let next = reader.next_block(&mut job.0);
            if matches!(next, Ok(Next::Rows)) {
                spare.extend(pool.submit(job).map(&mut finish).transpose()?);
                continue;
            }
            spare.push(job);
            while let Some(done) = pool.collect() {
                spare.push(finish(done)?);
            }
            if next? == Next::End {
                return Ok(());
            }
        }
    })
}

/// Fails a row alone, as a file of its own that can be replayed.
pub fn fail_row(row: &BadRow, layout: &Layout, item: &Item, out: &mut Output) -> stage::Result<()> {
    let part =
        Part { selector: Some("csv row"), position: row.line, content: &layout.file_of(row) };
    out.fail_part(item, part, format_args!("line {}: {}", row.line, row.reason))
}
