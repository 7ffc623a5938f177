//! The entire text as one piece. It is held in memory only if it must be searched.

use std::io::Write;

use super::draft::Draft;
use super::edit::{Edit, Editor};
use super::{Settings, encode};
use crate::cli::values::over_max_buffer;
use crate::stage::{self, Error, Output, Text};
use crate::sys::for_each_block;

pub fn rewrite(
    mut input: Text,
    edit: &Edit,
    settings: Settings,
    out: &mut Output,
) -> stage::Result<()> {
    let (charset, max_buffer) = (input.encoding.charset, settings.max_buffer);
    match edit {
        Edit::Wrap(before, after) => {
            let (before, after) = (encode(before, charset)?, encode(after, charset)?);
            out.write_all(&before)?;
            for_each_block(input, |block| out.write_all(block))?;
            out.write_all(&after)?;
        }
        Edit::Always(text) => out.write_all(&encode(text, charset)?)?,
        Edit::Replace { .. } | Edit::Variables(_) => {
            let bytes = input.read_all(max_buffer)?.ok_or_else(|| {
                Error::Failed(
                    over_max_buffer("the entire text", max_buffer) + ", or use --mode line",
                )
            })?;
            let (text, reencoder) = charset.decode_losslessly(&bytes);
            let mut draft = Draft::new(String::new(), reencoder, settings.longest_result());
            Editor::run(edit, &text, &mut draft, |editor| editor.edit(0..text.len()))
                .map_err(|error| error.after_lines(0))?;
            draft.finish()?;
            draft.deliver(out)?;
        }
    }
    Ok(())
}
