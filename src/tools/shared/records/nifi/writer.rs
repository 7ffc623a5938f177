//! NiFi's record writers.

use super::reader::{DIALECT, INFER, delimiter};
use super::schema::{SCHEMA, Schema, TIME_FORMATS};
use super::{from_json, unescaped};
use crate::import::declaration::{custom, flag, ignored, unsupported};
use crate::import::{Declaration, Property, Settings, Step, Word};
use crate::tools::shared::nifi::{iconv, set_attribute};

const STRATEGY: &str = "Schema Write Strategy";
const PRETTY: &str = "Pretty Print JSON";
const COPYING: &str = "Serialized JSON Input Handling";
const WRAPPING: &str = "Wrap Elements of Arrays";
const NULLS: &str = "Suppress Null Values";

const TIMES: &[Property] = &[
    flag(TIME_FORMATS[0], "--output-date-format"),
    flag(TIME_FORMATS[1], "--output-time-format"),
    flag(TIME_FORMATS[2], "--output-timestamp-format"),
];

const WRITING: &[Property] = &[
    custom(STRATEGY, "Nothing; one that changes the content is not supported"),
    unsupported("Schema Reference Writer"),
    ignored("Schema Protocol Version").default("1"),
    ignored("Schema Cache"),
];

/// What [`csv_style`] reads.
pub const CSV_WRITING: [&[Property]; 2] = [
    DIALECT,
    &[
        custom("Include Header Line", "`--output-no-header` for false").default("true"),
        custom("Quote Mode", "`--output-quoting`"),
        custom("Record Separator", "`--output-line-end`").default(r"\n"),
        custom("Include Trailing Delimiter", "The start of `--output-line-end`").default("false"),
        custom("Character Set", "`iconv`").was(&["csvutils-character-set"]).default("UTF-8"),
        ignored("Comment Marker"),
        unsupported("CSV Writer").default("commons-csv"),
    ],
];

const JSON_WRITING: &[Property] = &[
    custom("Output Grouping", "`--output-format`").default("output-array"),
    custom(NULLS, "`--omit-nulls` for Always; a field that is missing stays so")
        .was(&["suppress-nulls"])
        .default("never-suppress"),
    custom("Compression Format", "A `compresscontent`").default("none"),
    ignored("Compression Level").default("1"),
    custom(PRETTY, "Nothing: JSON is not indented").default("false"),
    unsupported("Timestamp Representation").default("AUTO"),
    ignored("Allow Scientific Notation").default("false"),
    custom(COPYING, "`--check-only`, from JSON to JSON").default("ENABLED"),
];

const XML_WRITING: &[Property] = &[
    custom("Name of Root Tag", "`--output-records-at`").was(&["root_tag_name"]),
    custom("Name of Record Tag", "`--output-records-at`").was(&["record_tag_name"]),
    custom(NULLS, "`--omit-nulls` for Always, and `--output-uniform` for Never")
        .was(&["suppress_nulls"])
        .default("never-suppress"),
    custom(WRAPPING, "`--output-list-tag` or `--output-item-tag`")
        .was(&["array_wrapping"])
        .default("no-wrapping"),
    custom("Omit XML Declaration", "`tail -c`").was(&["omit_xml_declaration"]).default("false"),
    unsupported("Character Set").default("UTF-8"),
    custom("Pretty Print XML", "`--output-indent`").was(&["pretty_print_xml"]).default("false"),
    custom("Array Tag Name", "The value of that flag").was(&["array_tag_name"]),
];

const AVRO_WRITING: &[Property] = &[
    ignored("Compression Format").was(&["Compression Type"]).default("NONE"),
    ignored("Cache Size").default("1000"),
    ignored("Encoder Pool Size").default("32"),
];

pub const PARQUET_LAYOUT: &[Property] = &[
    ignored("Row Group Size"),
    ignored("Page Size"),
    ignored("Dictionary Page Size"),
    ignored("Max Padding Size"),
    ignored("Enable Dictionary Encoding"),
    ignored("Enable Validation"),
    ignored("Writer Version"),
];

const PARQUET_WRITING: &[Property] = &[
    unsupported("INT96 Fields"),
    ignored("Avro Add List Element Records").default("true"),
    ignored("Avro Write Old List Structure").default("true"),
];

pub const CSV: Declaration = Declaration::new(
    &["CSVRecordSetWriter"],
    &[SCHEMA, TIMES, CSV_WRITING[0], CSV_WRITING[1], WRITING],
);
pub const JSON: Declaration =
    Declaration::new(&["JsonRecordSetWriter"], &[SCHEMA, TIMES, JSON_WRITING, WRITING]);
pub const XML: Declaration =
    Declaration::new(&["XMLRecordSetWriter"], &[SCHEMA, TIMES, XML_WRITING, WRITING]);
pub const AVRO: Declaration = Declaration::new(
    &["AvroRecordSetWriter", "ParquetRecordSetWriter"],
    &[SCHEMA, AVRO_WRITING, PARQUET_LAYOUT, PARQUET_WRITING, WRITING],
);

/// The flags of a writer. There are none if it has been refused.
#[derive(Default)]
pub struct Writer {
    pub format: &'static str,
    pub(super) flags: Step,
    pub(super) schema: Option<Schema>,
    /// NiFi writes a record of JSON that is unchanged as it was read.
    copies_json: bool,
    /// The steps that follow the one that writes.
    after: Vec<Step>,
}

impl Writer {
    pub fn plain(format: &'static str) -> Self {
        Writer { format, ..Writer::default() }
    }

    /// The one that the property `name` refers to.
    pub fn of(processor: &Settings, name: &str) -> Self {
        let Some(service) = processor.service(name, &[&CSV, &JSON, &AVRO, &XML]) else {
            return Writer::plain("ndjson");
        };
        let default = if service.component.version < (1, 4) {
            "schema-name"
        } else {
            "inherit-record-schema"
        };
        let strategy = service.choice("Schema Access Strategy").unwrap_or(default.to_owned());
        let mut writer = Writer { schema: Schema::of(&service, &strategy), ..Writer::default() };
        match service.component.type_name.trim_end_matches("RecordSetWriter") {
            "CSV" => {
                (writer.format, writer.flags) = ("csv", csv_style(&service, "MINIMAL"));
                writer.after.extend(csv_charset(&service));
            }
            "Json" => writer.json(&service),
            "XML" => writer.xml(&service),
            "Avro" => writer.format = "avro",
            _ => writer.format = "parquet",
        }
        let is_harmless = |strategy: &str| match writer.format {
            "avro" => strategy == "avro-embedded",
            _ => !strategy.contains("encoded") && !strategy.contains("reference-writer"),
        };
        if service.choice(STRATEGY).is_some_and(|it| !is_harmless(&it)) {
            service.refuse(STRATEGY, "no command writes a schema in this way");
        }
        writer.flags.arguments.extend(service.arguments());
        writer
    }

    fn json(&mut self, service: &Settings) {
        self.format =
            if service.is("Output Grouping", "output-oneline") { "ndjson" } else { "json" };
        self.flags.switch_if(service.is(NULLS, "always-suppress"), "--omit-nulls");
        self.copies_json = service.is(COPYING, "ENABLED") && !service.is(PRETTY, "true");
        if service.is(PRETTY, "true") {
            service.note(PRETTY, "not honoured; the values are the same");
        }
        if self.format == "ndjson"
            && (service.may_be_read("mime.type") || service.flow_has("InvokeHTTP"))
        {
            self.after.push(set_attribute("mime.type", "application/json".into()));
        }
        let format = match service.choice("Compression Format").unwrap_or_default().as_str() {
            "none" => return,
            "xz-lzma2" => "xz".to_owned(),
            other => other.to_owned(),
        };
        let mut step = Step::new("compresscontent");
        step.flag("--format", format).switch("--keep-name");
        self.after.push(step);
    }

    fn xml(&mut self, service: &Settings) {
        let named = self.schema.as_ref().and_then(|it| it.json["name"].as_str());
        let Some(record) = service.word("Name of Record Tag").or(named.map(Word::from)) else {
            return service.refuse(
                "Name of Record Tag",
                "it is not set, and no schema of the writer gives it",
            );
        };
        let root =
            service.word("Name of Root Tag").map_or(Word::default(), |it| Word::from("/").then(it));
        self.format = "xml";
        self.flags.flag("--output-records-at", root.then("/").then(record));
        self.flags.switch_if(service.is(NULLS, "always-suppress"), "--omit-nulls");
        self.flags.switch_if(service.is(NULLS, "never-suppress"), "--output-uniform");
        let indents = service.is("Pretty Print XML", "true");
        self.flags.switch_if(indents, "--output-indent");
        if !service.is(WRAPPING, "no-wrapping") {
            let is_wrapper = service.is(WRAPPING, "use-property-as-wrapper");
            let flag = if is_wrapper { "--output-list-tag" } else { "--output-item-tag" };
            self.flags.flag_for(flag, service.required("Array Tag Name"));
            if service.is(NULLS, "always-suppress") {
                service.refuse(WRAPPING, "no command leaves out the element of an empty list");
            }
        }
        if service.is("Omit XML Declaration", "true") {
            let start = r#"<?xml version="1.0" ?>"#.len() + 1 + usize::from(indents);
            self.after.push(Step::program(&["tail", "-c", &format!("+{start}")]));
        }
    }

    /// Whether NiFi would copy JSON that was read with the schema `read`.
    pub(super) fn copies_json_of(&self, read: Option<&Schema>) -> bool {
        self.copies_json
            && self.schema.as_ref().is_none_or(|own| read.is_some_and(|it| it.word == own.word))
    }

    /// Has a lone record of JSON written with no array around it.
    pub fn unwrap_single(&mut self) {
        self.flags.switch_if(self.format == "json", "--output-unwrap");
    }

    /// Whether it needs no step but `step` to write the content.
    pub fn is_only_flags(&self, step: &Step) -> bool {
        self.schema.as_ref().is_none_or(|it| step.value_of("--schema") == Some(&it.word))
            && self.after.iter().all(|it| it.command == "updateattribute")
    }

    /// Has `step` write as this writer does. Its records may hold dates if it `has_times`.
    pub fn finish(self, mut step: Step, has_times: bool) -> Vec<Step> {
        let (is_typed, mut steps) = (["avro", "parquet"].contains(&self.format), Vec::new());
        if let Some(schema) = self.schema.as_ref().filter(|it| !it.is_result_of(&step)) {
            let only_converts = ["convertrecord", "splitrecord"].contains(&step.command.as_str())
                && !["--schema", "--infer-dates", "--drop", "--rename", "--explode", "--by"]
                    .iter()
                    .any(|it| step.has(it));
            if !only_converts {
                step.flag("--output-format", "ndjson").switch("--keep-name");
                steps.push(std::mem::replace(&mut step, from_json()));
            }
            schema.add_to(&mut step, |at| (has_times && at != 1).then(|| "date".into()));
            // NiFi writes each value to CSV as it was read, whatever the schema says.
            match self.format {
                "csv" => step.switch("--untyped-schema"),
                _ => step.drop_switch(INFER).drop_switch("--infer"),
            };
            step.switch("--only-schema").switch("--loose-schema");
        }
        if is_typed {
            step.drop_switch("--loose-schema");
        }
        step.flag("--output-format", self.format).arguments.extend(self.flags.arguments);
        step.switch_if(has_times && !is_typed, "--output-millis").switch("--keep-name");
        step.switch_if(["json", "ndjson", "xml"].contains(&self.format), "--no-final-newline");
        [steps, vec![step], self.after].concat()
    }
}

/// The flags for the properties of [`CSV_WRITING`].
pub fn csv_style(settings: &Settings, default_mode: &str) -> Step {
    let (mut flags, separator) = (Step::default(), delimiter(settings));
    flags.flag_for(
        "--output-delimiter",
        Some(separator.clone()).filter(|it| it.as_text() != Some(",")),
    );
    flags.switch_if(settings.is("Include Header Line", "false"), "--output-no-header");
    if !settings.is("CSV Format", "custom") {
        flags
            .flag("--output-line-end", r"\r\n")
            .switch_if(settings.is("CSV Format", "tdf"), "--output-trim");
        return flags;
    }
    let quote = settings
        .word("Quote Character")
        .map(unescaped)
        .filter(|_| settings.is_changed("Quote Character"));
    flags
        .flag_for("--output-quote", quote)
        .flag_for("--output-escape", settings.word("Escape Character").map(unescaped));
    let mode = settings.choice("Quote Mode").unwrap_or(default_mode.to_owned());
    if mode != "MINIMAL" || !flags.has("--output-escape") {
        flags.flag("--output-quoting", mode.to_lowercase().replace('_', "-"));
    }
    let null = settings.word("Null String");
    flags.flag_for("--output-null", null.clone().map(unescaped));
    if null.is_some_and(|it| it.holds("\\") && !it.holds(r"\\") && unescaped(it.clone()) == it) {
        settings.note("Null String", "it is written as it stands, where NiFi drops the backslash");
    }
    flags.switch_if(settings.is("Trim Fields", "true"), "--output-trim");
    let end = unescaped(settings.choice("Record Separator").unwrap_or_default().into());
    let end = Word::from(end.start().replace('\r', r"\r").replace('\n', r"\n"));
    if settings.is("Include Trailing Delimiter", "true") {
        let separator = if separator.as_text() == Some("tab") { "\t".into() } else { separator };
        flags.flag("--output-line-end", separator.then(end));
    } else if end.as_text() != Some(r"\n") {
        flags.flag("--output-line-end", end);
    }
    flags
}

/// The step that gives CSV the charset of [`CSV_WRITING`], unless that is UTF-8.
pub fn csv_charset(settings: &Settings) -> Option<Step> {
    let charset =
        settings.word("Character Set").filter(|_| settings.is_changed("Character Set"))?;
    Some(iconv(settings, "UTF-8".into(), charset))
}
