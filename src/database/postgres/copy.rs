//! Rows in the text format of `COPY`.

use postgres_protocol::message::frontend::{self, CopyData};

use super::wire::Wire;
use crate::database::{Cell, Result, Selection, Table};

/// The server starts on one block while the next is being written.
const BLOCK: usize = 32 << 10;

pub fn load(wire: &mut Wire, table: &Table, rows: Selection) -> Result<()> {
    let sql = format!("COPY {} ({}) FROM STDIN", table.sql, table.list(rows.columns));
    // The data need not wait for an answer: a server that has refused passes over it.
    frontend::query(&sql, &mut wire.output)?;
    let mut block = Vec::with_capacity(2 * BLOCK);
    for row in rows.iter() {
        if block.len() >= BLOCK {
            CopyData::new(&block[..])?.write(&mut wire.output);
            wire.send()?;
            block.clear();
        }
        for cell in row {
            match cell {
                Cell::Null => block.extend_from_slice(b"\\N"),
                _ => write_text(cell, &mut |text| escape(text, &mut block)),
            }
            block.push(b'\t');
        }
        block.pop();
        block.push(b'\n');
    }
    CopyData::new(&block[..])?.write(&mut wire.output);
    frontend::copy_done(&mut wire.output);
    wire.exchange(|_| Ok(()))
}

#[inline]
fn escape(text: &[u8], out: &mut Vec<u8>) {
    if !text.iter().fold(false, |found, byte| found | (*byte < b' ') | (*byte == b'\\')) {
        return out.extend_from_slice(text);
    }
    for byte in text {
        match byte {
            b'\\' => out.extend_from_slice(b"\\\\"),
            b'\t' => out.extend_from_slice(b"\\t"),
            b'\n' => out.extend_from_slice(b"\\n"),
            b'\r' => out.extend_from_slice(b"\\r"),
            _ => out.push(*byte),
        }
    }
}

/// The text that the server reads as this value.
#[inline]
pub fn write_text(cell: Cell, write: &mut impl FnMut(&[u8])) {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    match cell {
        Cell::Null => {}
        Cell::Integer(number) => write(itoa::Buffer::new().format(number).as_bytes()),
        Cell::Float(_) => write(cell.to_string().as_bytes()),
        Cell::Text(text) => write(text.as_bytes()),
        Cell::Bytes(bytes) => {
            write(b"\\x");
            for byte in bytes {
                write(&[HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]);
            }
        }
    }
}
