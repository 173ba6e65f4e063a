//! The VAE's losses by epoch.

use crate::{
    data::Figure,
    method::embed::vae::Epoch,
    report::{
        coloring::Level,
        draw::{
            Area, Canvas, Pen,
            axes::{Axis, Frame},
            legend::{self, Key},
        },
        palette::{ACCENT, CONTRAST},
    },
};

pub fn curves(stage: &str, history: &[Epoch]) -> Option<Figure> {
    history.first()?;
    let epochs: Vec<f64> = (1..=history.len()).map(|epoch| epoch as f64).collect();
    let losses: (Vec<f64>, Vec<f64>) =
        history.iter().map(|epoch| (epoch.training_loss, epoch.held_out_loss)).unzip();
    let losses = <[_; 2]>::from(losses);
    let levels = [Level::new("training", ACCENT), Level::new("held out", CONTRAST)];
    let frame = Frame {
        area: Area::new(0.0, 0.0, 280.0, 170.0),
        x: Axis::around("Epoch", epochs.iter().copied()).whole(),
        y: Axis::around("Loss", losses.concat()),
    };
    let mut canvas = Canvas::default();
    frame.draw(&mut canvas);
    for (losses, level) in losses.iter().zip(&levels) {
        let pairs = epochs.iter().zip(losses).map(|(&epoch, &loss)| [epoch, loss]);
        canvas.stroke(&frame.curve(pairs), Pen(level.color, 1.3));
    }
    legend::list(&mut canvas, [frame.area.right + 10.0, 0.0], 170.0, "", &levels.each_ref(), Key::Line);
    let caption = "The held-out samples are not trained on, so their loss shows what the network has \
                   learned rather than memorised.";
    Some(Figure::new(format!("{stage}.history"), "Training of the VAE", caption, canvas))
}
