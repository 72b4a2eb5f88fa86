//! Offered load above useful work, with a column for each length of queue.

use plotters::prelude::*;

use super::client::Strategy;
use super::server::STALL;
use super::timeline::{SECONDS, Second};
use super::{BACKLOGS, Run};
use crate::chart::{Area, Drawn, figure, panel};

pub fn draw(clients: u32, runs: &[Run]) -> Drawn<String> {
    let title =
        format!("{clients} clients, and a server that stalls (shaded). Dashes: its capacity.");
    let capacity = f64::from(clients);
    figure(&title, &Strategy::ALL.map(Strategy::legend), 2, |areas| {
        for (column, runs) in runs.chunk_by(|a, b| a.backlog == b.backlog).enumerate() {
            let queue = format!("queue of {} s", runs[0].backlog.as_secs_f64());
            let (upper, lower) = (&areas[column], &areas[BACKLOGS.len() + column]);
            plot(upper, &format!("Offered load a second, {queue}"), capacity, runs, |s| {
                s.requests
            })?;
            plot(lower, &format!("Useful work a second, {queue}"), capacity, runs, |s| {
                s.successes
            })?;
        }
        Ok(())
    })
}

fn plot(
    area: &Area<'_>,
    caption: &str,
    capacity: f64,
    runs: &[Run],
    count: fn(&Second) -> u32,
) -> Drawn {
    let peak = runs.iter().flat_map(|run| &run.seconds).map(count).max().unwrap_or(0);
    // In steps of the capacity, so that like panels tend to share a scale.
    let top = (f64::from(peak) / capacity).ceil().max(1.1) * capacity;
    let end = f64::from(SECONDS);
    let mut panel = panel(area, caption, ("Seconds", 0.0..end), 0.0..top)?;
    let stall = [(f64::from(STALL.start), 0.0), (f64::from(STALL.end), top)];
    panel.draw_series([Rectangle::new(stall, BLACK.mix(0.08).filled())])?;
    let limit = [(0.0, capacity), (end, capacity)];
    panel.draw_series(DashedLineSeries::new(limit, 8, 8, BLACK.mix(0.5).into()))?;
    // The first line is wide, so that it shows where the others cover it.
    for (run, width) in runs.iter().zip([5, 2, 2, 2]) {
        let middles = (0..SECONDS).map(|second| f64::from(second) + 0.5);
        let points = middles.zip(run.seconds.iter().map(|second| f64::from(count(second))));
        panel.draw_series(LineSeries::new(points, run.strategy.legend().1.stroke_width(width)))?;
    }
    Ok(())
}
