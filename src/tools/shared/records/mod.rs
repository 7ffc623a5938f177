//! The one driver of the commands on records: it reads any format, shapes, writes and fails them.
//!
//! A [`Reading`] opens each FlowFile as an [`Input`], and a [`Pass`] goes over its records. A
//! command that writes them again hands all that to a [`Destination`].

mod args;
mod converter;
mod declared;
mod destination;
pub mod nifi;
mod nifi_args;
mod out_file;
mod output_args;
mod pass;
mod reading;

pub use args::{CsvArgs, ReadArgs, RecipeArgs, SourceArgs, ValueArgs};
pub use converter::{Converter, RELATIONSHIPS, UNMATCHED, name_after_sheet, send_records};
pub use destination::{Destination, Prepared};
pub use output_args::{FileArgs, StyleArgs, WriteArgs, output_format};
pub use pass::{Counts, Pass};
pub use reading::{Input, Reading, item_of};

use crate::{format, stage};

impl From<format::Error> for stage::Error {
    fn from(error: format::Error) -> Self {
        match error {
            format::Error::Io(error) => error.into(),
            format::Error::Invalid(reason) => Self::Failed(reason),
        }
    }
}
