//! A progress bar for each running stage. indicatif draws them only on a terminal.

use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::{Progress, pipeline::Observer};

#[derive(Default)]
pub struct Bars(MultiProgress);

struct Bar(ProgressBar);

fn style(total: u64) -> ProgressStyle {
    let template = match total {
        0 => "{prefix:>12.bold} {spinner:.cyan} {elapsed}",
        _ => "{prefix:>12.bold} {bar:32.cyan/dim} {percent:>3}% {elapsed}",
    };
    ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("━╸─")
}

impl Observer for Bars {
    fn stage(&self, name: &str) -> Box<dyn Progress> {
        let bar = ProgressBar::no_length().with_style(style(0)).with_prefix(name.to_owned());
        let bar = self.0.add(bar.with_finish(ProgressFinish::AndClear));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Box::new(Bar(bar))
    }
}

impl Progress for Bar {
    fn start(&self, total: u64) {
        self.0.set_length(total);
        self.0.set_position(0);
        self.0.set_style(style(total));
    }

    fn advance(&self, steps: u64) {
        self.0.inc(steps);
    }
}
