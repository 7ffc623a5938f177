//! MergeContent and MergeRecord.

use crate::import::declaration::{custom, flag, ignored, unsupported};
use crate::import::{
    Argument, Chain, Declaration, Processor, Property, Settings, Step, Syntax, Word, stretches,
};
use crate::tools::shared::nifi::escaped;
use crate::tools::shared::records::nifi::{
    READER_AND_WRITER, from_json, processor, reader_and_writer, to_lines,
};

const BINS: &[Property] = &[
    custom("Merge Strategy", "`--defragment`").default("Bin-Packing Algorithm"),
    flag("Correlation Attribute Name", "--by").expression(),
    flag("Attribute Strategy", "--keep-attributes").default("Keep Only Common Attributes"),
    flag("Max Bin Age", "--max-age").setting(),
];

const MERGE_CONTENT: &[Property] = &[
    flag("Minimum Number of Entries", "--min-entries").default("1").setting(),
    flag("Maximum Number of Entries", "--max-entries").default("1000").setting(),
    flag("Minimum Group Size", "--min-size").default("0 B").setting(),
    flag("Maximum Group Size", "--max-size").setting(),
    flag("Maximum Number of Bins", "--max-bins").spelled_out("5").setting(),
    custom(
        "Merge Format",
        "`--format`, for Binary Concatenation, Avro, ZIP, TAR and FlowFile Stream, v3",
    )
    .default("Binary Concatenation"),
    custom("Delimiter Strategy", "`--delimiter-files` for Filename"),
    custom("Header", "`--header`").was(&["Header File"]),
    custom("Demarcator", "`--demarcator`").was(&["Demarcator File"]),
    custom("Footer", "`--footer`").was(&["Footer File"]),
    unsupported("Bin Termination Check"),
    ignored("FlowFile Insertion Strategy").default("LAST_IN_BIN"),
    ignored("Metadata Strategy")
        .was(&["mergecontent-metadata-strategy"])
        .default("Do Not Merge Uncommon Metadata"),
    ignored("Compression Level").default("1"),
    custom("Keep Path", "`--flat` for false").default("false"),
    ignored("Tar Modified Time").default("${file.lastModifiedTime}"),
];

const MERGE_RECORD: &[Property] = &[
    flag("Minimum Number of Records", "--min-entries").was(&["min-records"]).default("1").setting(),
    flag("Maximum Number of Records", "--max-entries")
        .was(&["max-records"])
        .default("1000")
        .setting(),
    flag("Minimum Bin Size", "--min-size").was(&["min-bin-size"]).default("0 B").setting(),
    flag("Maximum Bin Size", "--max-size").was(&["max-bin-size"]).setting(),
    flag("Maximum Number of Bins", "--max-bins")
        .was(&["max.bin.count"])
        .spelled_out("10")
        .setting(),
];

pub const PROCESSORS: &[Processor] = &[
    Processor {
        writes: &["filename", "mime.type", "merge."],
        translate: merge_content,
        ..Processor::new(Declaration::new(&["MergeContent"], &[BINS, MERGE_CONTENT]))
    },
    processor(
        Declaration::new(&["MergeRecord"], &[READER_AND_WRITER, BINS, MERGE_RECORD]),
        merge_record,
    )
    .writing(&["filename", "mime.type", "merge.", "record.count"]),
];

/// Drops the limits that have no effect in NiFi under the strategy.
fn choose_strategy(settings: &Settings, step: &mut Step) {
    let defragments = settings.is("Merge Strategy", "Defragment");
    let has_several_bins = settings.is_set("Correlation Attribute Name") && !defragments;
    step.arguments.retain(|argument| match argument {
        Argument::Flag("--max-bins", _) => has_several_bins,
        Argument::Flag("--keep-attributes" | "--max-age", _) => true,
        _ => !defragments,
    });
    step.switch_if(defragments, "--defragment");
}

fn merge_content(settings: &Settings, mut step: Step) -> Chain {
    choose_strategy(settings, &mut step);
    if settings.is("Merge Format", "FlowFile Stream, v3") {
        step.flag("--format", "stream");
    } else if settings.is("Merge Format", "Avro") {
        step.flag("--output-format", "avro");
    } else if settings.is("Merge Format", "Binary Concatenation") {
        add_delimiters(settings, &mut step);
    } else if let Some(format) =
        ["zip", "tar"].into_iter().find(|it| settings.is("Merge Format", it))
    {
        step.flag("--format", format).switch_if(!settings.is("Keep Path", "true"), "--flat");
    } else {
        settings.refuse("Merge Format", "no command supports this format");
    }
    step.switch("--first-name");
    step.into()
}

fn add_delimiters(settings: &Settings, step: &mut Step) {
    let default =
        if settings.component.version < (1, 14) { "Filename" } else { "Do Not Use Delimiters" };
    let strategy = settings.choice("Delimiter Strategy").unwrap_or(default.to_owned());
    let mut has_files = false;
    for (name, flag) in
        [("Header", "--header"), ("Demarcator", "--demarcator"), ("Footer", "--footer")]
    {
        let Some(source) = settings.source(name).filter(|it| !it.is_empty()) else { continue };
        match strategy.as_str() {
            "Text" => {
                // A backslash in a parameter's value would be taken for an escape too.
                let source = settings.inline(source, |value| value.contains('\\'));
                let text = |(text, is_expression): (&str, _)| {
                    if is_expression { text.to_owned() } else { escaped(text) }
                };
                let source: String = stretches(&source).into_iter().map(text).collect();
                step.flag(flag, settings.expand(name, &source, Syntax::Expression));
            }
            "Filename" => {
                step.flag(flag, settings.expand(name, source, Syntax::Setting));
                has_files = true;
            }
            _ => settings.note(name, "not used under this Delimiter Strategy"),
        }
    }
    step.switch_if(has_files, "--delimiter-files");
    // Without one, the command would keep lines apart and join tables.
    step.flag_for("--demarcator", (!step.has("--demarcator")).then(Word::default));
}

/// Records are merged as lines of JSON, which can simply be joined.
fn merge_record(settings: &Settings, mut step: Step) -> Chain {
    let (reader, writer) = reader_and_writer(settings);
    choose_strategy(settings, &mut step);
    let (mut write, has_times) = (from_json(), reader.has_times);
    match &reader.schema {
        Some(schema) => {
            schema.add_to(&mut write, |at| (has_times && at != 1).then(|| "date".into()));
            write.switch("--only-schema").switch("--loose-schema");
        }
        None => settings
            .remark("records with different fields share a bin, where NiFi keeps them apart"),
    }
    let mut read = to_lines(reader);
    if has_times && !write.has("--schema") {
        // JSON would lose which text is a date.
        read.flag("--output-format", "avro");
        step.flag("--output-format", "avro");
        write = Step::new("convertrecord");
    } else {
        step.flag("--demarcator", "");
    }
    step.switch("--records").switch("--first-name");
    let steps = [vec![read, step], writer.finish(write, has_times)].concat();
    Chain { passes: vec!["original"], ..steps.into() }.giving("merged")
}
