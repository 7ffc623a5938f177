//! `--unpack`: a saved stream as the FlowFiles in it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind};

use super::select::Candidate;
use super::snapshot;
use crate::flowfile::{Attributes, BLOCK, MAGIC, Reader, is_cut_short, kept};
use crate::stage::receipt::Receipt;
use crate::stage::{Emitter, Item, Origin};
use crate::sys::atomic;

#[derive(PartialEq)]
pub enum Verdict {
    Whole,
    /// It holds no FlowFile, and is known not to.
    Empty,
    Damaged(String),
    /// A running flow is still adding to it, so none of it was read.
    InUse,
}

impl Verdict {
    pub fn apply(&self, mut receipt: Receipt) -> Option<Receipt> {
        match self {
            Verdict::Whole => {}
            Verdict::Empty => receipt = receipt.allowing_empty(),
            Verdict::Damaged(cause) => receipt.hold(&format!("getfile: {cause}")),
            Verdict::InUse => return None,
        }
        Some(receipt)
    }
}

/// The stream's own receipts are left out: they speak of another run's sources.
pub fn emit_all(
    found: &Candidate,
    origin: Option<(Origin, usize)>,
    out: &mut Emitter,
) -> snapshot::Result<Verdict> {
    let (path, file) = (&found.location, File::open(&found.location)?);
    if atomic::is_in_use(&file) {
        return Ok(Verdict::InUse);
    }
    let name = path.display().to_string();
    let mut input = BufReader::with_capacity(BLOCK, file);
    let head = input.fill_buf()?;
    if !MAGIC.starts_with(&head[..head.len().min(MAGIC.len())]) {
        let cause = "it is not a FlowFile stream; without --unpack it is read as it is";
        return Err(io::Error::other(cause).into());
    }
    let is_kept = kept::is_kept_file(path);
    let (mut reader, mut verdict) =
        (Reader::new(input), if is_kept { Verdict::Empty } else { Verdict::Whole });
    loop {
        match reader.read() {
            Ok(None) => return Ok(verdict),
            Ok(Some(frame)) if Receipt::is_one(frame.attributes()) => {}
            Ok(Some(mut flowfile)) => {
                flowfile.attributes.restrict(found.mode);
                out.emit(Item::made(flowfile, None), &Attributes::new(), origin)?;
                verdict = Verdict::Whole;
            }
            Err(error) if is_kept && is_cut_short(&error) => {
                out.report().say(format_args!("{name}: warning: {}", kept::CUT_BY_A_KILL));
                return Ok(verdict);
            }
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                out.report().fail(&name, &error);
                return Ok(Verdict::Damaged(error.to_string()));
            }
            Err(error) => return Err(anyhow::anyhow!("cannot read {name}: {error}").into()),
        }
    }
}
