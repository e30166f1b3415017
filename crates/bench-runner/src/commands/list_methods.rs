use serde_json::{Value, json};

use super::shared::{Format, print_blocks, print_json};
use crate::error::Result;
use crate::methods::{CLASSIFIERS, DISCRETIZERS, Method, Methods, PRESETS};
use crate::report::table::Table;

#[derive(clap::Args)]
pub struct Args {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn text<T>(title: &str, table: &[Method<T>]) -> String {
    let entry = |method: &Method<T>| {
        let paper = if method.paper.is_empty() { String::new() } else { format!(". {}", method.paper) };
        let options = method.options.iter().map(|option| {
            let others =
                option.choices.get(1..).map(|others| format!(" (or {})", others.join(", "))).unwrap_or_default();
            format!("      {:<24}{}{others}\n", format!("{}={}", option.key, option.default), option.about)
        });
        format!("  {}: {}{paper}\n{}", method.name, method.about, options.collect::<String>())
    };
    format!("{title}\n{}", table.iter().map(entry).collect::<String>())
}

fn as_json<T>(table: &[Method<T>]) -> Value {
    let entry = |method: &Method<T>| {
        let options = method.options.iter().map(|option| json!({"key": option.key, "default": Some(option.default).filter(|text| !text.is_empty()), "choices": option.choices, "about": option.about}));
        json!({"name": method.name, "about": method.about, "paper": method.paper, "options": options.collect::<Vec<_>>()})
    };
    table.iter().map(entry).collect()
}

pub fn run(args: &Args, methods: &Methods) -> Result<()> {
    let own: Vec<&str> = methods.own_names().collect();
    if args.format == Format::Json {
        let presets: Value = PRESETS.iter().map(|preset| json!({"name": preset.name, "discretizer": preset.discretizer, "classifier": preset.classifier, "about": preset.about})).collect();
        return print_json(
            &json!({"discretizers": as_json(DISCRETIZERS), "own_discretizers": own, "classifiers": as_json(CLASSIFIERS), "presets": presets}),
        );
    }
    let presets = PRESETS
        .iter()
        .map(|preset| [preset.name, preset.about, preset.discretizer, preset.classifier].map(str::to_owned).to_vec());
    print_blocks([
        "A spec is name or name:key=value,key=value. Each option is shown with its default.\n".to_owned(),
        text("Discretizers", DISCRETIZERS)
            + &own.iter().map(|name| format!("  {name}: your own\n")).collect::<String>(),
        text("Classifiers", CLASSIFIERS),
        Table::new("Presets", 4, ["name", "follows", "discretizer", "classifier"]).with_rows(presets).text(),
    ])
}
