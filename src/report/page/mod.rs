//! The report: one HTML file that needs nothing else.

mod branches;
mod data;
mod summary;

use std::io::{self, Write};

use base64::prelude::*;
use flate2::{Compression, write::GzEncoder};
use minijinja::{Environment, Value, context, value::Serde};

use super::{Panel, Study, draw::text::escape, figure};
use crate::data::stats::distinct;
pub use branches::PackedBranches;
pub(super) use data::rounded;
pub(super) use summary::Summary;

/// The files share one scope, in this order. The panels' scripts follow, and then `main.js`.
const SCRIPT: &str = concat!(
    include_str!("js/dom.js"),
    include_str!("js/state.js"),
    include_str!("js/plot.js"),
    include_str!("js/points.js"),
    include_str!("js/axes.js"),
    include_str!("js/scatter.js"),
    include_str!("js/branches.js"),
    include_str!("js/table.js"),
    include_str!("js/controls.js"),
);

/// Writes the page.
pub fn write(out: &mut dyn Write, study: &Study) -> io::Result<()> {
    let panels: Vec<Panel> =
        study.results.drawn.iter().filter_map(|(stage, drawn)| drawn.panel(stage, study)).collect();
    let (scripts, _) = distinct(panels.iter().map(|panel| panel.script));
    let (data, charts) = rayon::join(|| packed(study, &panels), || figure::charts(study));
    let values = context! {
        version => env!("CARGO_PKG_VERSION"),
        style => include_str!("page.css"),
        script => [SCRIPT, &scripts.concat(), include_str!("js/main.js")].concat(),
        data => data?,
        charts => Serde(charts),
        summary => Serde(Summary::of(study)),
    };
    // The template's name turns on the escaping of HTML.
    let mut templates = Environment::new();
    templates.add_filter("prose", |text: &str| Value::from_safe_string(prose(text)));
    let page = templates.render_named_str("page.html", include_str!("page.html"), values);
    out.write_all(page.map_err(io::Error::other)?.as_bytes())
}

/// A note as HTML, with what it quotes in backticks set as code.
pub(super) fn prose(text: &str) -> String {
    let paired = text.matches('`').count().is_multiple_of(2);
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => escape(piece),
        _ => format!("<code>{}</code>", escape(piece)),
    };
    if paired { text.split('`').enumerate().map(piece).collect() } else { escape(text) }
}

/// The script's data as gzipped JSON in base64, where no sample's name can pass for markup.
fn packed(study: &Study, panels: &[Panel]) -> io::Result<String> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::new(2));
    gzip.write_all(&serde_json::to_vec(&data::Data::of(study, panels))?)?;
    Ok(BASE64_STANDARD.encode(gzip.finish()?))
}
