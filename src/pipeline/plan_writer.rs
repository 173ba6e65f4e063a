//! A plan as commented TOML or as a Graphviz graph, and the reference of stage kinds.

use std::fmt::Write;

use petgraph::{
    dot::{Config, Dot},
    graph::{DiGraph, NodeIndex},
};
use serde_json::Value as Json;

use super::{Plan, StageKind};
use crate::Result;

impl Plan {
    /// The plan as TOML that [`Plan::read`] reads, with each parameter's help above it.
    pub fn to_toml(&self) -> Result<String> {
        let mut text = format!(
            "# A popscape plan. Edit it, then: popscape run --config FILE -o DIR\n\
             # A stage's files begin with its name. Paths are relative to the working directory.\n\
             format = {}\nseed = {}\n\
             # Skip a stage that does not suit the data, rather than stop\nskip-unsuitable = {}\n",
            Self::FORMAT,
            self.seed,
            self.skip_unsuitable
        );
        for step in self.order().into_iter().map(|step| &self.steps[step]) {
            let from: Vec<&str> = step.from.iter().map(|&input| self.steps[input].name.as_str()).collect();
            let _ = writeln!(
                text,
                "\n# {}\n[stages.{}]\nkind = \"{}\"",
                step.kind.about, step.name, step.kind.name
            );
            if !from.is_empty() {
                let _ = writeln!(text, "from = {}", toml_value(&from.into()));
            }
            let flags = (step.kind.flags)();
            for (key, value) in step.stage.parameters()? {
                if let Some(help) = help(&flags, &key) {
                    let _ = writeln!(text, "# {help}");
                }
                let _ = match value {
                    Json::Null => writeln!(text, "# {key} ="),
                    value => writeln!(text, "{key} = {}", toml_value(&value)),
                };
            }
        }
        Ok(text)
    }

    /// The plan in Graphviz's DOT language.
    pub fn to_dot(&self) -> String {
        let mut graph = DiGraph::new();
        for step in &self.steps {
            graph.add_node(&step.name);
        }
        for (index, step) in self.steps.iter().enumerate() {
            let summed_up = self.summed_up_by(index).into_iter().filter(|input| !step.from.contains(input));
            let results = step.from.iter().map(|&input| (input, "solid"));
            for (input, style) in results.chain(summed_up.map(|input| (input, "dotted"))) {
                graph.add_edge(NodeIndex::new(input), NodeIndex::new(index), style);
            }
        }
        let style = |_, edge: petgraph::graph::EdgeReference<&str>| format!("style = {}", edge.weight());
        Dot::with_attr_getters(&graph, &[Config::EdgeNoLabel], &style, &|_, _| "shape = box".into())
            .to_string()
    }
}

fn toml_value(value: &Json) -> String {
    toml::Value::try_from(value).map_or_else(|_| value.to_string(), |value| value.to_string())
}

/// The help of the flag behind a key, on one line. The flag may be qualified, as `cluster-method` is.
fn help(flags: &clap::Command, key: &str) -> Option<String> {
    let id = |arg: &clap::Arg| arg.get_id().as_str().replace('_', "-");
    let exact = flags.get_arguments().find(|arg| id(arg) == key);
    let arg = exact.or_else(|| flags.get_arguments().find(|arg| id(arg).ends_with(&format!("-{key}"))))?;
    let mut help = arg.get_help()?.to_string().replace('\n', " ");
    let choices: Vec<String> =
        arg.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect();
    if arg.get_action().takes_values() && !choices.is_empty() {
        let _ = write!(help, " ({})", choices.join(", "));
    }
    Some(help)
}

/// A Markdown table of the kinds of stage, with their inputs, results and keys.
pub fn stage_reference(kinds: &[StageKind]) -> Result<String> {
    let row = |kind: &StageKind| {
        let keys: Vec<String> =
            (kind.with_defaults)().parameters()?.keys().map(|key| format!("`{key}`")).collect();
        Ok(format!(
            "| `{}` | {} | {} | {} | {} |\n",
            kind.name,
            kind.about,
            kind.takes(),
            kind.output.noun,
            keys.join(", ")
        ))
    };
    let rows: String = kinds.iter().map(row).collect::<Result<_>>()?;
    Ok(format!("| Kind | What it does | Takes | Gives | Keys |\n|---|---|---|---|---|\n{rows}"))
}
