//! A workbook of any kind, and the choice of its sheet.

use std::fmt::Display;
use std::io::{Read, Seek};
use std::ops::ControlFlow;

use super::cell::{Address, Cell};
use super::{compound, excel, ods, package};
use crate::flowfile::Seekable;
use crate::format::{Error, ReadOptions, Remarks, Topic};
use crate::text::excerpt;

pub struct Sheet {
    pub name: String,
    pub is_visible: bool,
    /// It is no chart, dialog or macro.
    pub has_cells: bool,
    /// Where it starts in the content of an ods file, unless it is empty.
    pub start: Option<u64>,
}

pub type VisitCell<'v> = &'v mut dyn FnMut(Address, Cell) -> ControlFlow<()>;

pub trait Book: Send {
    /// Shows `visit` the cells that are not empty, row by row, until it breaks.
    fn cells(&mut self, sheet: &Sheet, visit: VisitCell) -> Result<(), Error>;

    /// The first formula that was saved without its value, as libraries save them.
    fn first_uncalculated(&mut self, _sheet: &Sheet) -> Result<Option<Address>, Error> {
        Ok(None)
    }
}

pub fn damaged(cause: impl Display) -> Error {
    Error::invalid(format!("the workbook is damaged or cut short: {cause}"))
}

pub fn encrypted() -> Error {
    Error::invalid("the workbook is encrypted; open it with its password, and save it without one")
}

pub struct Workbook {
    pub book: Box<dyn Book>,
    pub sheets: Vec<Sheet>,
    /// The sheets that are read unless one is named, once they are known.
    filled: Vec<usize>,
}

pub struct Choice {
    pub sheet: usize,
    /// Under `--sheet '*'`, the names of all that are read.
    pub parts: Vec<String>,
}

impl Workbook {
    pub fn new(book: impl Book + 'static, sheets: Vec<Sheet>) -> Self {
        Workbook { book: Box::new(book), sheets, filled: Vec::new() }
    }

    pub fn choose(
        &mut self,
        options: &ReadOptions,
        part: usize,
        remarks: &mut Remarks,
    ) -> Result<Choice, Error> {
        let Workbook { book, sheets, filled } = self;
        let is_each = match options.sheet.as_deref() {
            None => false,
            Some("*") => true,
            Some(name) => return Ok(Choice { sheet: find(sheets, name)?, parts: vec![] }),
        };
        if filled.is_empty() {
            *filled = sheets_to_read(&mut **book, sheets)?;
        }
        let Some(&sheet) = filled.get(part) else {
            return Err(Error::invalid("the workbook has no sheet of cells"));
        };
        let names = filled.iter().map(|&at| sheets[at].name.as_str());
        if is_each {
            return Ok(Choice { sheet, parts: names.map(str::to_owned).collect() });
        }
        if filled.len() > 1 {
            remarks.add(Topic::Doubt("sheet"), || {
                format!(
                    "{} sheets have data ({}), and only the first was read; choose one with \
                     --sheet NAME, or all with --sheet '*'",
                    filled.len(),
                    listed(names)
                )
            });
        }
        Ok(Choice { sheet, parts: vec![] })
    }
}

/// Goes by the content, since workbooks are often given the wrong extension.
pub fn open(mut file: Seekable) -> Result<Workbook, Error> {
    let mut start = Vec::new();
    file.by_ref().take(8).read_to_end(&mut start)?;
    file.rewind()?;
    if start.starts_with(compound::SIGNATURE) {
        compound::check(file.clone())?;
        return excel::open_xls(file);
    }
    if start.is_empty() {
        return Err(damaged("the file is empty"));
    }
    if !package::is_zip(&start) {
        return Err(Error::invalid(
            "this is no workbook, whatever its name says; if it is text, give its --format",
        ));
    }
    let (kind, mut archive) = package::open(file.clone())?;
    let may_be_uncalculated = package::check(&mut archive, file.size())?;
    match kind {
        package::Kind::Ods => ods::open(archive),
        package::Kind::Xlsb => excel::open_xlsb(file),
        package::Kind::Xlsx => excel::open_xlsx(file, may_be_uncalculated),
    }
}

/// The visible sheets with data, or else the first empty one.
fn sheets_to_read(book: &mut dyn Book, sheets: &[Sheet]) -> Result<Vec<usize>, Error> {
    let mut filled = with_data(book, sheets, true)?;
    if filled.is_empty() {
        if let Some(&hidden) = with_data(book, sheets, false)?.first() {
            let name = excerpt(&sheets[hidden].name);
            return Err(Error::invalid(format!(
                "only hidden sheets have data; to read one, give --sheet {name}"
            )));
        }
        filled.extend(sheets.iter().position(|sheet| sheet.has_cells));
    }
    Ok(filled)
}

fn with_data(book: &mut dyn Book, sheets: &[Sheet], is_visible: bool) -> Result<Vec<usize>, Error> {
    let mut found = Vec::new();
    for (at, sheet) in sheets.iter().enumerate() {
        if sheet.has_cells && sheet.is_visible == is_visible {
            book.cells(sheet, &mut |_, cell| {
                if cell.is_blank() {
                    return ControlFlow::Continue(());
                }
                found.push(at);
                ControlFlow::Break(())
            })?;
        }
    }
    Ok(found)
}

/// A name comes before a number, since sheets are often named after years.
fn find(sheets: &[Sheet], wanted: &str) -> Result<usize, Error> {
    let fold = |name: &str| name.trim().to_lowercase();
    let found = (sheets.iter().position(|sheet| sheet.name == wanted))
        .or_else(|| sheets.iter().position(|sheet| fold(&sheet.name) == fold(wanted)))
        .or_else(|| wanted.parse::<usize>().ok()?.checked_sub(1).filter(|at| *at < sheets.len()));
    match found {
        Some(at) if sheets[at].has_cells => Ok(at),
        Some(_) => Err(Error::invalid(format!(
            "the sheet {} is a chart or a macro, and has no cells",
            excerpt(wanted)
        ))),
        None => Err(Error::invalid(format!(
            "there is no sheet {}; give --sheet a number from 1 to {}, or one of {}",
            excerpt(wanted),
            sheets.len(),
            listed(sheets.iter().map(|sheet| sheet.name.as_str()))
        ))),
    }
}

fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const MOST: usize = 12;
    let rest = if names.len() > MOST { ", ..." } else { "" };
    names.take(MOST).map(excerpt).collect::<Vec<_>>().join(", ") + rest
}
