//! Reading a plan, with every problem reported at its line before any work starts.

use std::path::Path;

use petgraph::{algo::tarjan_scc, graph::DiGraph, graph::NodeIndex, visit::DfsPostOrder};
use serde::de::DeserializeOwned;
use toml::{
    Spanned,
    de::{DeString, DeTable, DeValue, ValueDeserializer},
};

use super::{
    Plan, StageKind,
    plan::Step,
    stage::{AnyStage, Parameters},
};
use crate::{Error, Result};

const MAX_STAGES: usize = 1_000;

type Entry<'a> = (&'a Spanned<DeString<'a>>, &'a Spanned<DeValue<'a>>);

/// A stage as the file gives it, with the byte offsets of its header and of its `from`.
struct Draft {
    step: Step,
    from: Vec<String>,
    at: usize,
    from_at: usize,
}

/// What is wrong, each at a byte offset.
#[derive(Default)]
struct Problems(Vec<(usize, String)>);

impl Plan {
    /// Reads a plan of these kinds of stage from TOML text; errors name `path`.
    pub(crate) fn parse(text: &str, path: &Path, kinds: &[StageKind]) -> Result<Self> {
        let mut problems = Problems::default();
        let plan = match DeTable::parse(text) {
            Ok(document) => problems.plan(document.get_ref(), kinds),
            Err(error) => {
                problems.add(error.span().map_or(0, |span| span.start), error.message());
                Self::default()
            }
        };
        problems.0.sort();
        let line = |at: usize| 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count() as u64;
        let Some(((at, first), others)) = problems.0.split_first() else { return Ok(plan) };
        let others =
            others.iter().take(20).map(|(at, cause)| format!("\n{}", Error::at_line(path, line(*at), cause)));
        Err(Error::at_line(path, line(*at), first.clone() + &others.collect::<String>()))
    }
}

impl Problems {
    fn add(&mut self, at: usize, cause: impl Into<String>) {
        self.0.push((at, cause.into()));
    }

    fn unknown<'a>(&mut self, at: usize, what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) {
        let known: Vec<&str> = known.into_iter().collect();
        let nearest = known.iter().min_by_key(|known| strsim::damerau_levenshtein(known, name));
        let hint = match nearest {
            Some(near) if strsim::damerau_levenshtein(near, name) <= 2 => format!("did you mean `{near}`?"),
            _ => format!("there are: {}", known.join(", ")),
        };
        self.add(at, format!("unknown {what} `{name}`; {hint}"));
    }

    fn value<T: DeserializeOwned>(&mut self, (key, value): Entry) -> Option<T> {
        let parsed = T::deserialize(ValueDeserializer::from(value.clone()));
        parsed.map_err(|error| self.add(key.span().start, format!("`{key}`: {}", error.message()))).ok()
    }

    fn table<'a>(&mut self, (key, value): Entry<'a>) -> Vec<Entry<'a>> {
        let Some(table) = value.get_ref().as_table() else {
            self.add(key.span().start, format!("`{key}` must be a table, as in [stages.pca]"));
            return Vec::new();
        };
        let mut entries: Vec<Entry> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        entries
    }

    fn plan(&mut self, document: &DeTable, kinds: &[StageKind]) -> Plan {
        let mut plan = Plan::default();
        let mut stages = Vec::new();
        for entry @ (key, _) in document {
            match key.get_ref().as_ref() {
                "format" => {
                    if let Some(format) = self.value::<u64>(entry).filter(|&format| format != Plan::FORMAT) {
                        self.add(
                            key.span().start,
                            format!("this plan has format {format}; a newer popscape may read it"),
                        );
                    }
                }
                "seed" => plan.seed = self.value(entry).unwrap_or_default(),
                "skip-unsuitable" => plan.skip_unsuitable = self.value(entry).unwrap_or_default(),
                "stages" => stages = self.table(entry),
                name => self.unknown(
                    key.span().start,
                    "key",
                    name,
                    ["format", "seed", "skip-unsuitable", "stages"],
                ),
            }
        }
        if !(1..=MAX_STAGES).contains(&stages.len()) {
            self.add(
                0,
                format!(
                    "a plan has 1 to {MAX_STAGES} stages; `popscape plan INPUT` prints one to start from"
                ),
            );
            return plan;
        }
        let drafts: Vec<Option<Draft>> = stages.into_iter().map(|entry| self.draft(entry, kinds)).collect();
        if let Some(drafts) = drafts.into_iter().collect() {
            self.link(drafts, &mut plan);
        }
        plan
    }

    fn draft(&mut self, stage @ (name, _): Entry, kinds: &[StageKind]) -> Option<Draft> {
        let at = name.span().start;
        let mut entries = self.table(stage);
        let mut take = |key: &str| {
            let position = entries.iter().position(|(name, _)| name.get_ref() == key)?;
            Some(entries.remove(position))
        };
        let (kind, from) = (take("kind"), take("from"));
        let kind_name = kind.map_or_else(|| Some(name.to_string()), |entry| self.value(entry))?;
        let Some(&kind) = kinds.iter().find(|kind| kind.name == kind_name) else {
            let at = kind.map_or(at, |(key, _)| key.span().start);
            self.unknown(at, "kind of stage", &kind_name, kinds.iter().map(|kind| kind.name));
            return None;
        };
        let stage = self.parameters(kind, &entries, at)?;
        Some(Draft {
            step: Step { name: name.to_string(), kind, stage, from: Vec::new() },
            from: from.map_or(Some(Vec::new()), |entry| self.value(entry))?,
            at,
            from_at: from.map_or(at, |(key, _)| key.span().start),
        })
    }

    /// Applies the keys to the defaults one at a time, so that a fault has a line.
    fn parameters(&mut self, kind: StageKind, entries: &[Entry], at: usize) -> Option<Box<dyn AnyStage>> {
        let mut stage = (kind.with_defaults)();
        let mut parameters: Parameters = stage.parameters().ok()?;
        let mut fault = stage.check().err().map(|error| (at, error.to_string()));
        for &entry @ (key, _) in entries {
            let (name, at) = (key.get_ref().as_ref(), key.span().start);
            if !parameters.contains_key(name) {
                self.unknown(
                    at,
                    "key",
                    name,
                    ["kind", "from"].into_iter().chain(parameters.keys().map(String::as_str)),
                );
                continue;
            }
            let Some(value) = self.value(entry) else { continue };
            let mut changed = parameters.clone();
            changed.insert(name.to_owned(), value);
            match (kind.with_parameters)(changed.clone()) {
                Ok(accepted) => (stage, parameters) = (accepted, changed),
                Err(error) => self.add(at, format!("`{name}`: {error}")),
            }
            let cause = stage.check().err().map(|error| error.to_string());
            if cause.as_ref() != fault.as_ref().map(|(_, cause)| cause) {
                fault = cause.map(|cause| (at, cause));
            }
        }
        self.0.extend(fault);
        Some(stage)
    }

    /// Resolves the `from` lists, puts each stage after its inputs, and checks their types.
    fn link(&mut self, mut drafts: Vec<Draft>, plan: &mut Plan) {
        let names: Vec<String> = drafts.iter().map(|draft| draft.step.name.clone()).collect();
        let problems_before = self.0.len();
        let mut needs = DiGraph::<(), ()>::new();
        let nodes: Vec<NodeIndex> = names.iter().map(|_| needs.add_node(())).collect();
        for (draft, &node) in drafts.iter_mut().zip(&nodes) {
            for input in &draft.from {
                match names.iter().position(|name| name == input) {
                    Some(index) => draft.step.from.push(index),
                    None => self.unknown(draft.from_at, "stage", input, names.iter().map(String::as_str)),
                }
            }
            needs.extend_with_edges(draft.step.from.iter().map(|&input| (node, nodes[input])));
        }
        for mut cycle in tarjan_scc(&needs) {
            if cycle.len() > 1 || needs.contains_edge(cycle[0], cycle[0]) {
                cycle.sort();
                let members: Vec<&str> = cycle.iter().map(|node| names[node.index()].as_str()).collect();
                self.add(
                    drafts[cycle[0].index()].from_at,
                    format!("these stages form a cycle: {}", members.join(", ")),
                );
            }
        }
        if self.0.len() > problems_before {
            return;
        }

        let mut place = vec![0; drafts.len()];
        let mut placed = 0..;
        let mut search = DfsPostOrder::empty(&needs);
        for &node in &nodes {
            search.move_to(node);
            while let Some(done) = search.next(&needs) {
                place[done.index()] = placed.next().unwrap_or_default();
            }
        }
        let mut drafts: Vec<(&usize, Draft)> = place.iter().zip(drafts).collect();
        drafts.sort_by_key(|(place, _)| **place);
        for (&index, mut draft) in drafts {
            draft.step.from.iter_mut().for_each(|input| *input = place[*input]);
            self.0.extend(plan.fit_slots(&draft.step).err().map(|cause| (draft.from_at, cause)));
            plan.steps.push(draft.step);
            self.0.extend(plan.check_name(index).err().map(|cause| (draft.at, cause)));
        }
    }
}
