//! Workbooks: xlsx, xls and ods are read, and xlsx is written.
//!
//! A `book` gives the filled cells of a sheet, a thread gathers them into `rows`, and a `table`
//! finds the header by the rules of CSV.

mod book;
mod cell;
mod compound;
mod excel;
mod ods;
mod package;
mod rows;
mod table;
mod write;

use super::{Error, Format, Head, Likeness, Opened, ReadOptions, Remarks, Source, Topic, Writing};
use crate::flowfile::Seekable;
use crate::text::excerpt;
use book::Choice;
use rows::Rows;

/// Also reads xlsm and xlsb. Any zip is taken for one, so that others are refused by name.
pub const XLSX: Format = Format {
    name: "xlsx",
    extensions: &["xlsx"],
    mime_types: &["application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"],
    is_binary: true,
    likeness: |start| sure_if(package::is_zip(start) && !package::is_ods(start)),
    open,
    writing: Writing::Columns(write::encoder),
};

pub const XLS: Format = Format {
    name: "xls",
    extensions: &["xls"],
    mime_types: &["application/vnd.ms-excel"],
    likeness: |start| sure_if(start.starts_with(compound::SIGNATURE)),
    writing: Writing::Unsupported,
    ..XLSX
};

pub const ODS: Format = Format {
    name: "ods",
    extensions: &["ods"],
    mime_types: &[package::ODS_TYPE],
    likeness: |start| sure_if(package::is_ods(start)),
    writing: Writing::Unsupported,
    ..XLSX
};

fn sure_if(holds: bool) -> Likeness {
    if holds { Likeness::Sure } else { Likeness::None }
}

fn open<'a>(source: Source<'a>, options: &ReadOptions) -> Result<Opened<'a>, Error> {
    // Opening checks the whole file and loads its shared strings, so it is not done for each sheet.
    let (part, kept) = (source.part, source.kept.clone());
    let mut workbook = match kept.take() {
        Some(workbook) => workbook,
        None => book::open(Seekable::new(source.into_content()?))?,
    };
    let mut remarks = Remarks::default();
    let Choice { sheet, parts } = workbook.choose(options, part, &mut remarks)?;
    let name = workbook.sheets[sheet].name.clone();
    if !options.null_strings.iter().any(String::is_empty)
        && let Some(cell) = workbook.book.first_uncalculated(&workbook.sheets[sheet])?
    {
        remarks.add(Topic::Doubt("formula"), || {
            format!(
                "sheet {}, cell {cell}: the formula has no saved value, so it and any like it were \
                 read as empty; open and save the file in a spreadsheet program, or give \
                 --null-string '' if empty is meant",
                excerpt(&name)
            )
        });
    }
    let rows = Rows::start(workbook, sheet, options, kept)?;
    let (schema, reader) = table::open(rows, &name, options, &mut remarks)?;
    let selector = format!("sheet {name}");
    let head = Head {
        selector,
        schema: Some(schema),
        is_loose: true,
        is_slow: true,
        parts,
        remarks,
        ..Head::default()
    };
    Ok((head, Box::new(reader)))
}
