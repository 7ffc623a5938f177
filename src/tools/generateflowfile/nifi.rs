//! GenerateFlowFile.

use crate::import::declaration::{custom, flag, unsupported};
use crate::import::{Chain, Declaration, Holds, Input, Processor, Settings, Step, Syntax};

pub const PROCESSORS: &[Processor] = &[Processor {
    input: Input::Forbidden,
    sets_attributes: true,
    translate,
    ..Processor::new(
        Declaration::new(
            &["GenerateFlowFile"],
            &[&[
                custom("Custom Text", "TEXT").was(&["generate-ff-custom-text"]).expression(),
                flag("Batch Size", "--count").default("1").setting(),
                custom("File Size", "`--size`").default("0B").setting(),
                custom("Data Format", "`--binary`").default("Text"),
                custom("Unique FlowFiles", "Random content is always unique").default("false"),
                custom("Mime Type", "`--attr mime.type=`").was(&["mime-type"]),
                unsupported("Character Set").was(&["character-set"]).default("UTF-8"),
            ]],
        )
        .with_dynamic(
            "`--attr NAME=VALUE`, or an `updateattribute` for an expression",
            Holds::Value,
        ),
    )
}];

fn translate(settings: &Settings, mut step: Step) -> Chain {
    match settings.word("Custom Text") {
        Some(text) => _ = step.operand(text),
        None if settings.is_changed("File Size") => {
            step.flag_for("--size", settings.word("File Size"));
            step.switch_if(settings.is("Data Format", "Binary"), "--binary");
        }
        None => {}
    }
    let mut update = Step::new("updateattribute");
    for (name, source) in settings.dynamic() {
        let assignment =
            settings.attribute(name, settings.expand(name, source, Syntax::Expression));
        match assignment.as_text().filter(|text| !text.contains("${") && !text.contains("#{")) {
            Some(text) => step.flag("--attr", text),
            None => update.operand(assignment),
        };
    }
    step.flag_for(
        "--attr",
        settings.word("Mime Type").map(|it| settings.assignment("mime.type", it)),
    );
    step.switch("--receipts");
    Vec::from_iter([step].into_iter().chain(update.if_needed())).into()
}
