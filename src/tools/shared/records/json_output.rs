//! Puts the brackets around records that are to be an array.

use std::io::{self, Write};

use crate::json::Shape;

#[derive(Default)]
pub struct JsonOutput {
    /// The last line gets no line end, as NiFi's writers have it.
    leaves_line_open: bool,
    is_line_open: bool,
    is_array_open: bool,
    has_records: bool,
}

impl JsonOutput {
    pub fn new(leaves_line_open: bool) -> Self {
        JsonOutput { leaves_line_open, ..JsonOutput::default() }
    }

    /// `records` are as [`ToJson`](crate::record::ToJson) writes them.
    #[inline]
    pub fn write(&mut self, records: &[u8], shape: Shape, out: &mut impl Write) -> io::Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        self.has_records = true;
        match shape {
            Shape::Element if self.is_array_open => out.write_all(records),
            Shape::Element => {
                self.close_line(out)?;
                self.is_array_open = true;
                out.write_all(b"[").and_then(|()| out.write_all(&records[1..]))
            }
            Shape::TopLevel => {
                self.close_array(out)?;
                self.write_lines(records, out)
            }
        }
    }

    /// With no records, the result is `[]` if it `is_array`.
    pub fn finish(mut self, is_array: bool, out: &mut impl Write) -> io::Result<()> {
        match is_array && !self.has_records {
            true => self.write_lines(b"[]\n", out),
            false => self.close_array(out),
        }
    }

    fn close_array(&mut self, out: &mut impl Write) -> io::Result<()> {
        if std::mem::take(&mut self.is_array_open) { self.write_lines(b"]\n", out) } else { Ok(()) }
    }

    fn close_line(&mut self, out: &mut impl Write) -> io::Result<()> {
        if std::mem::take(&mut self.is_line_open) { out.write_all(b"\n") } else { Ok(()) }
    }

    fn write_lines(&mut self, lines: &[u8], out: &mut impl Write) -> io::Result<()> {
        self.close_line(out)?;
        self.is_line_open = self.leaves_line_open;
        out.write_all(&lines[..lines.len() - usize::from(self.leaves_line_open)])
    }
}
