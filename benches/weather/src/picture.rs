//! Calls served and requests sent, over time.

use std::error::Error;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::contender::Contender;
use crate::world::{END, Score, TROUBLE, Weather, World};

type Drawn = Result<(), Box<dyn Error>>;

const FONT: &str = "sans-serif";
/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 3] =
    [RGBColor(230, 159, 0), RGBColor(204, 121, 167), RGBColor(0, 114, 178)];
const POSSIBLE: RGBColor = RGBColor(218, 218, 218);
const FIRST_SHOWN: f64 = TROUBLE.start - 3.0;

/// Draws a column for each weather, with a line for each contender.
pub fn draw(
    path: &Path,
    contenders: [Contender; 3],
    weathers: &[Weather],
    processes: u32,
) -> Drawn {
    let world = World::standard(0);
    let page = SVGBackend::new(path, (960, 480)).into_drawing_area();
    // Opaque, so that the text can be read on a dark page too.
    page.fill(&WHITE)?;
    let (legend, body) = page.split_vertically(36);
    let names = contenders.iter().map(|contender| contender.name).chain(["Could be served"]);
    let keys = legend.margin(12, 0, 50, 0).split_evenly((1, 4));
    for ((key, name), colour) in keys.iter().zip(names).zip(COLOURS.iter().chain([&POSSIBLE])) {
        key.draw(&PathElement::new([(0, 6), (22, 6)], colour.stroke_width(5)))?;
        key.draw(&Text::new(name, (28, 0), (FONT, 17)))?;
    }
    for (column, &weather) in body.split_evenly((1, weathers.len())).iter().zip(weathers) {
        let scores = contenders.map(|contender| contender.run(world, weather, processes));
        let series = |value: fn(&Score, usize) -> f64| {
            scores.each_ref().map(|score| points(score, value, world.demand()))
        };
        let [possible, ..] = series(|score, at| score.timeline[at].possible);
        let served = series(|score, at| score.timeline[at].served);
        let requests = series(|score, at| score.timeline[at].requests);
        let (top, bottom) = column.split_vertically(220);
        panel(&top, &format!("{weather:?}: calls served"), &possible, &served)?;
        panel(&bottom, "Requests sent", &[], &requests)?;
    }
    Ok(page.present()?)
}

/// Each quarter of a deadline, as a multiple of calm demand.
fn points(score: &Score, value: fn(&Score, usize) -> f64, demand: f64) -> Vec<(f64, f64)> {
    let times = (0..).map(|quarter| f64::from(quarter) / 4.0);
    let values = (0..score.timeline.len()).map(|at| 4.0 * value(score, at) / demand);
    times.zip(values).filter(|&(time, _)| time >= FIRST_SHOWN).collect()
}

fn panel(
    area: &DrawingArea<SVGBackend<'_>, Shift>,
    caption: &str,
    shaded: &[(f64, f64)],
    lines: &[Vec<(f64, f64)>],
) -> Drawn {
    let top = lines.iter().flatten().chain(shaded).fold(1.0, |top, point| point.1.max(top));
    let mut chart = ChartBuilder::on(area)
        .caption(caption, (FONT, 17))
        .margin(6)
        .x_label_area_size(34)
        .y_label_area_size(40)
        .build_cartesian_2d(FIRST_SHOWN..END, 0.0..top * 1.05)?;
    chart
        .configure_mesh()
        .disable_mesh()
        .label_style((FONT, 14))
        .x_desc("Deadlines")
        .x_labels(4)
        .y_labels(5)
        .x_label_formatter(&|x| format!("{x:.0}"))
        .y_label_formatter(&|y| format!("{y}×"))
        .draw()?;
    chart.draw_series(AreaSeries::new(shaded.iter().copied(), 0.0, POSSIBLE))?;
    for (line, colour) in lines.iter().zip(COLOURS) {
        chart.draw_series(LineSeries::new(line.iter().copied(), colour.stroke_width(2)))?;
    }
    Ok(())
}
