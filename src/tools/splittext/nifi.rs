//! SplitText and SplitContent.

use crate::import::declaration::{custom, flag, switch};
use crate::import::{Chain, Declaration, Processor, Property, Settings, Step};
use crate::tools::shared::nifi::escaped;

const SPLIT_TEXT: &[Property] = &[
    flag("Line Split Count", "--line-count"),
    flag("Maximum Fragment Size", "--max-size"),
    flag("Header Line Count", "--header-lines").default("0"),
    flag("Header Line Marker Characters", "--header-marker"),
    switch("Remove Trailing Newlines", "true", "--keep-newlines"),
];

const SPLIT_CONTENT: &[Property] = &[
    custom("Byte Sequence", "`--separator`"),
    custom("Byte Sequence Format", r"`\xNN` for Hexadecimal").default("Hexadecimal"),
    custom("Keep Byte Sequence", "`--keep-separator`").default("false"),
    custom("Byte Sequence Location", "`--keep-separator`").default("Trailing"),
];

pub const PROCESSORS: &[Processor] = &[
    Processor::new(Declaration::new(&["SplitText"], &[SPLIT_TEXT])).writing(&[
        "fragment.",
        "segment.original.filename",
        "text.line.count",
    ]),
    Processor {
        writes: &["fragment.", "segment.original.filename"],
        translate: split_content,
        ..Processor::new(Declaration::new(&["SplitContent"], &[SPLIT_CONTENT]))
    },
];

fn split_content(settings: &Settings, mut step: Step) -> Chain {
    let sequence = settings.choice("Byte Sequence").unwrap_or_default();
    let separator = if settings.is("Byte Sequence Format", "Text") {
        escaped(&sequence)
    } else {
        if !sequence.len().is_multiple_of(2) || !sequence.bytes().all(|it| it.is_ascii_hexdigit()) {
            settings.refuse("Byte Sequence", "it is not hexadecimal");
        }
        let pairs = sequence.as_bytes().chunks(2);
        pairs.map(|pair| format!(r"\x{}", String::from_utf8_lossy(pair))).collect()
    };
    step.flag("--separator", separator);
    if settings.is("Keep Byte Sequence", "true") {
        let is_leading = settings.is("Byte Sequence Location", "Leading");
        step.flag("--keep-separator", if is_leading { "leading" } else { "trailing" });
    }
    step.into()
}
