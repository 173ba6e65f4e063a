//! A section for a MultiQC report, as custom content.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::{
    Study,
    draw::text::escape,
    layout::cloud::Cloud,
    page::{Summary, prose, rounded},
};

/// Writes the findings, over a plot of the first embedding if there is one.
pub fn write(out: &mut dyn Write, study: &Study, id: &str) -> io::Result<()> {
    let summary = Summary::of(study);
    let notes = summary.findings.iter().chain(&summary.warnings);
    let list =
        format!("<ul>{}</ul>", notes.map(|text| format!("<li>{}</li>", prose(text))).collect::<String>());
    let id = format!("popscape_{id}");
    let section = match study.clouds().next() {
        Some(cloud) => json!({
            "id": id,
            "section_name": "popscape",
            "description": list,
            "plot_type": "scatter",
            "pconfig": {
                "id": format!("{id}_plot"),
                "title": format!("popscape: {}", cloud.title),
                "xlab": cloud.axis_title(0),
                "ylab": cloud.axis_title(1),
            },
            "data": points(study, &cloud),
        }),
        None => json!({ "id": id, "section_name": "popscape", "plot_type": "html", "data": list }),
    };
    Ok(serde_json::to_writer(out, &section)?)
}

/// MultiQC takes names for HTML.
fn points(study: &Study, cloud: &Cloud) -> Map<String, Value> {
    let places = cloud.values(0).into_iter().zip(cloud.values(1));
    let point = |(row, (x, y))| {
        (
            escape(study.name(row)),
            json!({ "x": rounded(x), "y": rounded(y), "color": study.colors.level(row).color }),
        )
    };
    study.rows(&cloud.embedding.samples).into_iter().zip(places).map(point).collect()
}
