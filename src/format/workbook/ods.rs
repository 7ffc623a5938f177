//! OpenDocument spreadsheets.
//!
//! calamine holds these as whole grids, in which one far cell costs gigabytes, and cuts what
//! exceeds its limits without an error.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::{ControlFlow, Range};

use jiff::SignedDuration;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::book::{Book, Sheet, VisitCell, Workbook, damaged};
use super::cell::{self, Address, Cell, MOST_COLUMNS, MOST_ROWS};
use super::package::Archive;
use crate::format::{Error, xml};
use crate::record::{Time, Value};
use crate::text::excerpt;

/// A limit is needed, since a few bytes can repeat a cell over the whole grid.
const MOST_CELLS: u64 = 100_000_000;
const MOST_SPACES_IN_ROW: usize = 16 << 20;

struct Ods(Archive);

enum Item<'a> {
    /// With the position of its tag.
    Sheet(Sheet, u64),
    /// Equal rows, and the runs of equal cells in them. Some are filled.
    Rows(Range<u32>, &'a [(Range<u32>, Cell<'static>)]),
}

pub fn open(mut archive: Archive) -> Result<Workbook, Error> {
    let (mut sheets, mut start, mut count) = (Vec::new(), 0, 0);
    walk(&mut archive, 0, |item| {
        match item {
            Item::Sheet(sheet, position) => {
                sheets.push(sheet);
                start = position;
            }
            Item::Rows(rows, cells) => {
                count += cells.iter().map(|(run, _)| (run.len() * rows.len()) as u64).sum::<u64>();
                sheets.last_mut().into_iter().for_each(|last| last.start = Some(start));
            }
        }
        if count > MOST_CELLS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    if count > MOST_CELLS {
        return Err(Error::invalid(format!(
            "the workbook has more than the limit of {MOST_CELLS} filled cells"
        )));
    }
    Ok(Workbook::new(Ods(archive), sheets))
}

impl Book for Ods {
    fn cells(&mut self, sheet: &Sheet, visit: VisitCell) -> Result<(), Error> {
        let Some(start) = sheet.start else { return Ok(()) };
        walk(&mut self.0, start, |item| match item {
            Item::Sheet(_, position) if position > start => ControlFlow::Break(()),
            Item::Sheet(..) => ControlFlow::Continue(()),
            Item::Rows(mut rows, cells) => rows.try_for_each(|row| {
                cells.iter().try_for_each(|(columns, cell)| {
                    let show = |column| visit(Address { row, column }, cell.clone());
                    columns.clone().try_for_each(show)
                })
            }),
        })
    }
}

fn walk(
    archive: &mut Archive,
    start: u64,
    mut visit: impl FnMut(Item) -> ControlFlow<()>,
) -> Result<(), Error> {
    let mut content = archive.by_name("content.xml").map_err(damaged)?;
    io::copy(&mut content.by_ref().take(start), &mut io::sink()).map_err(damaged)?;
    let mut xml = Reader::from_reader(BufReader::new(content));
    xml.config_mut().expand_empty_elements = true;
    xml.config_mut().allow_unmatched_ends = start > 0;
    let (mut buffer, mut scratch) = (Vec::new(), Vec::new());
    let (mut style, mut hidden_styles) = (None, HashSet::new());
    let (mut rows, mut column, mut cells, mut spaces) = (0..0u32, 0u32, Vec::new(), 0);
    loop {
        buffer.clear();
        let position = start + xml.buffer_position();
        let item = match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(tag) => match tag.local_name().into_inner() {
                "table-cell" | "covered-table-cell" => {
                    let columns = run_from(column, &tag, "number-columns-repeated")?;
                    column = columns.end;
                    let text = read_text(&mut xml, &mut scratch, &mut spaces)?;
                    if let Some(cell) = cell_of(&tag, text)? {
                        if columns.end > MOST_COLUMNS || rows.end > MOST_ROWS {
                            return Err(Error::invalid(format!(
                                "a sheet has cells beyond the limit of {MOST_ROWS} rows and \
                                 {MOST_COLUMNS} columns"
                            )));
                        }
                        cells.push((columns, cell));
                    }
                    continue;
                }
                "table-row" => {
                    rows = run_from(rows.end, &tag, "number-rows-repeated")?;
                    (column, spaces) = (0, 0);
                    cells.clear();
                    continue;
                }
                "table" => {
                    rows = 0..0;
                    let style = attribute(&tag, "style-name")?;
                    let name = attribute(&tag, "name")?.unwrap_or_default();
                    let is_visible = !hidden_styles.contains(&style);
                    Item::Sheet(Sheet { name, is_visible, has_cells: true, start: None }, position)
                }
                "style" => {
                    style = attribute(&tag, "name")?;
                    continue;
                }
                "table-properties" if attribute(&tag, "display")?.as_deref() == Some("false") => {
                    hidden_styles.extend(style.take().map(Some));
                    continue;
                }
                // These may hold tables that are no sheets.
                "shapes" | "dde-links" | "tracked-changes" => {
                    xml.read_to_end_into(tag.name(), &mut scratch).map_err(damaged)?;
                    continue;
                }
                _ => continue,
            },
            Event::End(tag) => match tag.local_name().into_inner() {
                "table-row" if !cells.is_empty() => Item::Rows(rows.clone(), &cells),
                "document-content" => return Ok(()),
                _ => continue,
            },
            Event::Eof => return Err(damaged("content.xml ends too soon")),
            _ => continue,
        };
        if visit(item).is_break() {
            return Ok(());
        }
    }
}

fn attribute(tag: &BytesStart, local_name: &str) -> Result<Option<String>, Error> {
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(damaged)?;
        if attribute.key.local_name().into_inner() == local_name {
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(damaged)?;
            return Ok(Some(value.into_owned()));
        }
    }
    Ok(None)
}

fn run_from(start: u32, tag: &BytesStart, count: &str) -> Result<Range<u32>, Error> {
    let count = attribute(tag, count)?.map_or(Ok(1), |count| count.parse::<u64>());
    let count = u32::try_from(count.map_err(damaged)?).unwrap_or(u32::MAX);
    Ok(start..start.saturating_add(count))
}

/// The paragraphs of the cell that has just begun, without its comments and drawings.
fn read_text(
    xml: &mut Reader<impl BufRead>,
    buffer: &mut Vec<u8>,
    spaces: &mut usize,
) -> Result<String, Error> {
    let (mut text, mut depth, mut paragraphs) = (String::new(), 0usize, 0);
    loop {
        buffer.clear();
        match xml.read_event_into(buffer).map_err(damaged)? {
            Event::Start(tag) => {
                match (tag.local_name().into_inner(), depth) {
                    ("p" | "h", 0) => {
                        text.extend((paragraphs > 0).then_some('\n'));
                        paragraphs += 1;
                    }
                    ("annotation" | "ruby-text", _) | (_, 0) => {
                        xml.read_to_end_into(tag.name(), &mut Vec::new()).map_err(damaged)?;
                        continue;
                    }
                    ("tab", _) => text.push('\t'),
                    ("line-break", _) => text.push('\n'),
                    ("s", _) => {
                        let count = run_from(0, &tag, "c")?.len();
                        *spaces += count;
                        if *spaces > MOST_SPACES_IN_ROW {
                            return Err(damaged("a row has millions of spaces"));
                        }
                        text.extend(std::iter::repeat_n(' ', count));
                    }
                    _ => {}
                }
                depth += 1;
            }
            Event::End(_) if depth == 0 => return Ok(text),
            Event::End(_) => depth -= 1,
            Event::Eof => return Err(damaged("content.xml ends too soon")),
            _ if depth == 0 => {}
            Event::Text(part) => text += &part.xml10_content(),
            Event::CData(part) => text += &part.xml10_content(),
            Event::GeneralRef(name) => text.push(xml::character_of(&name).map_err(damaged)?),
            _ => {}
        }
    }
}

fn cell_of(tag: &BytesStart, mut text: String) -> Result<Option<Cell<'static>>, Error> {
    let (mut cell, mut is_error) = (None, false);
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(damaged)?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(damaged)?;
        match attribute.key.local_name().into_inner() {
            "value-type" => is_error |= value == "error",
            "string-value" if !value.is_empty() => text = value.into_owned(),
            "boolean-value" => {
                let is_true = value.eq_ignore_ascii_case("true") || value == "1";
                cell = Some(Cell::Value(Value::Boolean(is_true)));
            }
            "date-value" => cell = Some(cell::of_iso(&value)),
            "time-value" => cell = Some(time_of(&value)),
            "value" => {
                let no_number = |_| damaged(format!("{} is no number", excerpt(&value)));
                cell = Some(Cell::number(value.trim().parse().map_err(no_number)?));
            }
            _ => {}
        }
    }
    Ok(match cell {
        _ if is_error => Some(Cell::Error(text)),
        None if !text.is_empty() => Some(Cell::Value(Value::Text(text.into()))),
        cell => cell,
    })
}

/// Times of day and durations are stored alike.
fn time_of(text: &str) -> Cell<'static> {
    match text.parse::<SignedDuration>() {
        Ok(length) if !length.is_negative() && length.as_hours() < 24 => {
            Cell::Value(Value::Time(Time(length.as_nanos() as i64)))
        }
        Ok(length) => Cell::duration(length),
        Err(_) => Cell::Value(Value::Text(text.to_owned().into())),
    }
}
