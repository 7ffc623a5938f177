//! PutFile.

use crate::import::declaration::{custom, ignored, switch};
use crate::import::{Chain, Declaration, Processor, Settings, Step};

pub const PROCESSORS: &[Processor] = &[Processor {
    translate,
    ..Processor::new(Declaration::new(
        &["PutFile"],
        &[&[
            custom("Directory", "DIR"),
            custom(
                "Conflict Resolution Strategy",
                "`--conflict`: replace is `overwrite`, and ignore `skip`",
            )
            .default("fail"),
            switch("Create Missing Directories", "true", "--no-create-dirs"),
            ignored("Maximum File Count"),
            ignored("Last Modified Time"),
            ignored("Permissions"),
            ignored("Owner"),
            ignored("Group"),
        ]],
    ))
}];

fn translate(settings: &Settings, mut step: Step) -> Chain {
    match settings.source("Directory").filter(|it| !it.is_empty()) {
        Some(source) => {
            let folder = settings.expand_folder("Directory", source);
            step.target_folder = Some(folder.clone());
            step.operand(folder);
        }
        None => settings.refuse("Directory", "it is not set"),
    }
    let conflict = settings.choice("Conflict Resolution Strategy");
    let conflict = conflict.as_deref().map(|nifi| match nifi {
        "replace" => "overwrite",
        "ignore" => "skip",
        other => other,
    });
    step.flag_for("--conflict", conflict.map(Into::into));
    Step { is_sink: true, ..step }.into()
}
