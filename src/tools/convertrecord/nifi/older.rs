//! The processors of NiFi 1 that convert between two given formats.

use crate::import::declaration::{custom, flag, ignored, unsupported};
use crate::import::{Chain, Declaration, Holds, Property, Settings, Step};
use crate::tools::shared::nifi::set_attribute;
use crate::tools::shared::records::nifi::{
    CSV_WRITING, PARQUET_LAYOUT, Schema, csv_charset, csv_style,
};

const KITE: &[Property] = &[
    ignored("Hadoop Configuration Resources").was(&["Hadoop configuration files"]),
    ignored("Compression Type").was(&["kite-compression-type"]).default("SNAPPY"),
];

const RECORD_SCHEMA: Property =
    custom("Record Schema", "`--schema`, given as text").setting().holding(Holds::Code);

pub const AVRO_TO_JSON: Declaration = Declaration::new(
    &["ConvertAvroToJSON"],
    &[&[
        custom("JSON Container Options", "`--output-format`").default("array"),
        custom("Wrap Single Record", "`--output-unwrap` for false").default("false"),
        unsupported("Avro Schema"),
    ]],
);

pub const CSV_TO_AVRO: Declaration = Declaration::new(
    &["ConvertCSVToAvro"],
    &[
        KITE,
        &[
            RECORD_SCHEMA,
            flag("CSV Charset", "--charset").default("utf8").setting(),
            flag("CSV Delimiter", "--delimiter").spelled_out(",").setting(),
            flag("CSV Quote Character", "--quote").spelled_out("\"").setting(),
            flag("CSV Escape Character", "--escape").spelled_out("\\").setting(),
            flag("Lines to Skip", "--skip-rows").spelled_out("0").setting(),
            custom("Use CSV Header Line", "`--no-header` for false").default("false").setting(),
        ],
    ],
);

pub const JSON_TO_AVRO: Declaration =
    Declaration::new(&["ConvertJSONToAvro"], &[KITE, &[RECORD_SCHEMA]]);

pub const AVRO_TO_AVRO: Declaration = Declaration::new(
    &["ConvertAvroSchema"],
    &[
        KITE,
        &[
            custom("Output Schema", "`--schema`, given as text").setting().holding(Holds::Code),
            custom("Input Schema", "The file's own is read").holding(Holds::Code),
            unsupported("Locale").default("default"),
        ],
    ],
);

pub const AVRO_TO_PARQUET: Declaration = Declaration::new(
    &["ConvertAvroToParquet"],
    &[&[ignored("Compression Type").default("UNCOMPRESSED")], PARQUET_LAYOUT],
);

pub const EXCEL_TO_CSV: Declaration = Declaration::new(
    &["ConvertExcelToCSVProcessor"],
    &[
        &[
            custom("Sheets to Extract", "A `routeonattribute` after `--sheet '*'`")
                .was(&["extract-sheets"])
                .setting(),
            flag("Number of Rows to Skip", "--skip-rows")
                .was(&["excel-extract-first-row"])
                .spelled_out("0")
                .setting(),
            unsupported("Columns To Skip").was(&["excel-extract-column-to-skip"]),
            unsupported("Format Cell Values").was(&["excel-format-values"]).default("false"),
            ignored("Format Boolean Values").was(&["excel-format-booleans"]).default("true"),
        ],
        CSV_WRITING[0],
        CSV_WRITING[1],
    ],
);

pub fn avro_to_json(settings: &Settings, mut step: Step) -> Chain {
    let is_array = settings.is("JSON Container Options", "array");
    step.flag("--format", "avro").flag("--output-format", if is_array { "json" } else { "ndjson" });
    step.switch_if(!is_array || !settings.is("Wrap Single Record", "true"), "--output-unwrap");
    step.switch("--all-or-nothing").switch("--keep-name").switch("--no-final-newline");
    let reads_text = ["Text", "Content"];
    if settings
        .successors("success")
        .any(|it| reads_text.iter().any(|end| it.type_name.ends_with(end)))
    {
        settings.caution("its JSON has no space after : and , where NiFi's has one");
    }
    step.into()
}

fn to_avro(settings: &Settings, mut step: Step, name: &str) -> Chain {
    if let Some(schema) = Schema::parse(settings, name, settings.word(name)) {
        schema.add_to(&mut step, |_| None);
    }
    step.switch("--only-schema").flag("--output-format", "avro").switch("--keep-name");
    if settings.is_connected("incompatible") {
        settings.remark("'incompatible' gets each bad record, where NiFi sends it the whole input");
    }
    Chain::from(step).rename("incompatible", "failure")
}

pub fn csv_to_avro(settings: &Settings, mut step: Step) -> Chain {
    step.switch_if(!settings.is("Use CSV Header Line", "true"), "--no-header");
    to_avro(settings, step, RECORD_SCHEMA.name)
}

pub fn json_to_avro(settings: &Settings, mut step: Step) -> Chain {
    step.flag("--format", "json");
    to_avro(settings, step, RECORD_SCHEMA.name)
}

pub fn avro_to_avro(settings: &Settings, mut step: Step) -> Chain {
    step.flag("--format", "avro");
    to_avro(settings, step, "Output Schema")
}

pub fn avro_to_parquet(_: &Settings, mut step: Step) -> Chain {
    step.flag("--format", "avro").flag("--output-format", "parquet").switch("--all-or-nothing");
    step.into()
}

/// Every row is data to NiFi, so none is taken for a header.
pub fn excel_to_csv(settings: &Settings, mut step: Step) -> Chain {
    let mut style = csv_style(settings, "NONE");
    step.flag("--format", "xlsx")
        .flag("--sheet", "*")
        .switch("--no-header")
        .switch("--all-or-nothing");
    step.flag("--output-format", "csv").switch("--output-no-header");
    step.arguments.append(&mut style.drop_switch("--output-no-header").arguments);
    settings.remark("a date is written in ISO 8601, where NiFi writes Excel's count of days");
    let mut steps = vec![set_attribute("sourcefilename", "${filename}".into()), step];
    if let Some(sheets) = settings.choice("Sheets to Extract") {
        let names: Vec<_> = sheets
            .split(',')
            .map(|it| serde_json::Value::from(it.to_lowercase()).to_string())
            .collect();
        let mut filter = Step::new("routeonattribute");
        filter.operand(format!("${{sheetname:toLower():in({})}}", names.join(", ")));
        steps.push(filter);
    }
    steps.extend(csv_charset(settings));
    let mut naming = set_attribute(
        "filename",
        r#"${sourcefilename:substringBeforeLast(".")}_${sheetname}.csv"#.into(),
    );
    naming.operand("numrows=${record.count}");
    steps.push(naming);
    Chain { passes: vec!["original"], ..steps.into() }
}
