//! Excel's own formats, through calamine. xlsx and xlsb stream; xls is held whole.

use std::fmt::Display;
use std::io::BufReader;
use std::ops::ControlFlow;

use calamine::{
    Data, DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Style, Xls, XlsError,
    XlsOptions, Xlsb, Xlsx,
};

use super::book::{Book, Sheet, VisitCell, Workbook, damaged};
use super::cell::{self, Address, Cell, Shown};
use crate::flowfile::Seekable;
use crate::format::Error;
use crate::record::Value;
use crate::text::excerpt;

/// calamine keeps a place for every cell between the first and the last of each sheet.
const MOST_XLS_CELLS: usize = 8_000_000;

type File = BufReader<Seekable>;

struct Excel<W> {
    workbook: W,
    is_1904: bool,
    may_be_uncalculated: bool,
}

fn with_sheets<W: Reader<File> + 'static>(excel: Excel<W>) -> Workbook
where
    Excel<W>: Book,
{
    let sheet = |sheet: &calamine::Sheet| Sheet {
        name: sheet.name.clone(),
        is_visible: sheet.visible == SheetVisible::Visible,
        has_cells: sheet.typ == SheetType::WorkSheet,
        start: None,
    };
    let sheets = excel.workbook.sheets_metadata().iter().map(sheet).collect();
    Workbook::new(excel, sheets)
}

pub fn open_xlsx(file: Seekable, may_be_uncalculated: bool) -> Result<Workbook, Error> {
    let workbook = Xlsx::new(BufReader::new(file)).map_err(damaged)?;
    Ok(with_sheets(Excel { is_1904: workbook.has_1904_epoch(), workbook, may_be_uncalculated }))
}

pub fn open_xlsb(file: Seekable) -> Result<Workbook, Error> {
    let workbook = Xlsb::new(BufReader::new(file)).map_err(damaged)?;
    Ok(with_sheets(Excel {
        is_1904: workbook.has_1904_epoch(),
        workbook,
        may_be_uncalculated: false,
    }))
}

pub fn open_xls(file: Seekable) -> Result<Workbook, Error> {
    let mut options = XlsOptions::default();
    options.max_cells = MOST_XLS_CELLS;
    let workbook =
        Xls::new_with_options(BufReader::new(file), options).map_err(|error| match error {
            XlsError::CellLimitExceeded { .. } => Error::invalid(format!(
                "the sheets span more than the limit of {MOST_XLS_CELLS} cells for xls; save the \
             workbook as xlsx"
            )),
            other => damaged(other),
        })?;
    Ok(with_sheets(Excel {
        is_1904: workbook.has_1904_epoch(),
        workbook,
        may_be_uncalculated: false,
    }))
}

impl Book for Excel<Xlsx<File>> {
    fn cells(&mut self, sheet: &Sheet, visit: VisitCell) -> Result<(), Error> {
        let (name, mut last) = (&sheet.name, None);
        let mut reader =
            self.workbook.worksheet_cells_reader(name).map_err(|it| broken(name, last, it))?;
        // Few styles are needed, and a sheet may have thousands.
        let mut formats: Vec<Option<Shown>> = vec![None; reader.styles().len()];
        while let Some((cell, style)) =
            reader.next_cell_with_style_id().map_err(|it| broken(name, last, it))?
        {
            let address = address_of(cell.get_position());
            let needs_format =
                address.column == 0 || matches!(cell.get_value(), DataRef::DateTime(_));
            let shown = match formats.get_mut(style).filter(|_| needs_format) {
                Some(known) => *known.get_or_insert_with(|| shown_by(&reader.styles()[style])),
                None => Shown::default(),
            };
            last = Some(address);
            if shown.is_marked && visit(address, Cell::Mark).is_break()
                || show(&cell, self.is_1904, shown, visit).is_break()
            {
                break;
            }
        }
        Ok(())
    }

    fn first_uncalculated(&mut self, sheet: &Sheet) -> Result<Option<Address>, Error> {
        if !self.may_be_uncalculated {
            return Ok(None);
        }
        let name = &sheet.name;
        let broken = |error| broken(name, None, error);
        let mut reader = self.workbook.worksheet_cells_reader(name).map_err(broken)?;
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(broken)? {
            if cell.formula.is_some() && cell.value == DataRef::Empty {
                return Ok(Some(address_of(cell.pos)));
            }
        }
        Ok(None)
    }
}

impl Book for Excel<Xlsb<File>> {
    fn cells(&mut self, sheet: &Sheet, visit: VisitCell) -> Result<(), Error> {
        let name = &sheet.name;
        let broken = |error| broken(name, None, error);
        let mut reader = self.workbook.worksheet_cells_reader(name).map_err(broken)?;
        while let Some(cell) = reader.next_cell().map_err(broken)?
            && show(&cell, self.is_1904, Shown::default(), visit).is_continue()
        {}
        Ok(())
    }
}

impl Book for Excel<Xls<File>> {
    fn cells(&mut self, sheet: &Sheet, visit: VisitCell) -> Result<(), Error> {
        let name = &sheet.name;
        let range = self.workbook.worksheet_range(name).map_err(|it| broken(name, None, it))?;
        let (top, left) = range.start().unwrap_or_default();
        let _ = range.used_cells().try_for_each(|(row, column, data)| {
            let data = match data {
                Data::Int(whole) => DataRef::Int(*whole),
                Data::Float(float) => DataRef::Float(*float),
                Data::Bool(truth) => DataRef::Bool(*truth),
                Data::DateTime(serial) => DataRef::DateTime(*serial),
                Data::Error(error) => DataRef::Error(error.clone()),
                Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
                    DataRef::SharedString(text)
                }
                Data::Empty => DataRef::Empty,
            };
            let cell = calamine::Cell::new((top + row as u32, left + column as u32), data);
            show(&cell, self.is_1904, Shown::default(), visit)
        });
        Ok(())
    }
}

fn broken(sheet: &str, last: Option<Address>, cause: impl Display) -> Error {
    let place = last.map(|cell| format!(", after cell {cell}")).unwrap_or_default();
    damaged(format!("sheet {}{place}: {cause}", excerpt(sheet)))
}

fn address_of((row, column): (u32, u32)) -> Address {
    Address { row, column }
}

fn shown_by(style: &Style) -> Shown {
    style.number_format.as_ref().map(|format| Shown::by(&format.format_code)).unwrap_or_default()
}

#[inline]
fn show(
    cell: &calamine::Cell<DataRef>,
    is_1904: bool,
    shown: Shown,
    visit: VisitCell,
) -> ControlFlow<()> {
    let of_serial = |serial: &ExcelDateTime| match serial.is_duration() {
        true => Cell::of_days(serial.as_f64()),
        false => Cell::of_serial(serial.as_f64(), is_1904, shown),
    };
    let converted = match cell.get_value() {
        DataRef::Empty => return ControlFlow::Continue(()),
        DataRef::Int(whole) => Cell::Value(Value::Integer(*whole)),
        DataRef::Float(float) => Cell::number(*float),
        DataRef::Bool(truth) => Cell::Value(Value::Boolean(*truth)),
        DataRef::SharedString(text) => Cell::Value(Value::Text((*text).into())),
        DataRef::String(text) | DataRef::DurationIso(text) => Cell::Value(Value::Text(text.into())),
        DataRef::DateTime(serial) => of_serial(serial),
        DataRef::DateTimeIso(text) => cell::of_iso(text),
        DataRef::Error(error) => Cell::Error(error.to_string()),
    };
    visit(address_of(cell.get_position()), converted)
}
