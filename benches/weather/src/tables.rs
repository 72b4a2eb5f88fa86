//! The results, as Markdown.

use std::ops::Range;

use crate::contender::{self, Contender};
use crate::progress::Progress;
use crate::world::{Score, Weather, World, lost};

pub const PROCESSES: [u32; 3] = [1, 20, 1000];

fn row(cells: impl IntoIterator<Item = String>) {
    println!("| {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

fn header(first: &str, others: impl IntoIterator<Item = String>) {
    let others: Vec<_> = others.into_iter().collect();
    println!("\n| {first} | {} |\n|---|{}", others.join(" | "), "--:|".repeat(others.len()));
}

/// One score for each weather in each world.
fn scores(who: Contender, worlds: &[World], processes: u32, progress: &mut Progress) -> Vec<Score> {
    let runs = worlds.iter().flat_map(|world| Weather::ALL.map(|weather| (*world, weather)));
    let run = |(world, weather)| who.run(world, weather, processes);
    runs.map(run).inspect(|_| progress.step()).collect()
}

fn mean(scores: &[Score], weather: Weather, figure: fn(&Score) -> f64) -> f64 {
    let figures = scores.iter().filter(|score| score.weather == weather).map(figure);
    let (sum, count) = figures.fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    sum / count
}

/// The standard world, as the mean over `seeds`, and then more about the last contender.
pub fn standard(seeds: Range<u64>, contenders: &[Contender]) {
    let worlds: Vec<_> = seeds.map(World::standard).collect();
    let runs = PROCESSES.len() * contenders.len() * worlds.len() * Weather::ALL.len();
    let mut progress = Progress::of(runs);
    for processes in PROCESSES {
        let score = |who: &Contender| (who.name, scores(*who, &worlds, processes, &mut progress));
        let results: Vec<_> = contenders.iter().map(score).collect();
        let line = |name: &str, scores: &[Score], figure, digits: usize, last: String| {
            let cells = Weather::ALL.map(|it| format!("{:.digits$}", mean(scores, it, figure)));
            row([name.to_owned()].into_iter().chain(cells).chain([last]));
        };
        let weathers = Weather::ALL.map(|weather| format!("{weather:?}"));
        header(
            &format!("% served; processes: {processes}"),
            weathers.into_iter().chain(["Lost".into()]),
        );
        for (name, scores) in &results {
            line(
                name,
                scores,
                Score::served as fn(&Score) -> f64,
                1,
                format!("{:.1}", lost(scores)),
            );
        }
        if let Some((_, scores)) = results.last() {
            line("… requests a call", scores, Score::requests_a_call, 2, String::new());
            line("… median served call", scores, Score::median_served_time, 2, String::new());
            line("… mean failed call", scores, Score::mean_failure_time, 2, String::new());
        }
    }
}

/// What `ours` and backon lose in a world drawn from each seed.
pub fn drawn(seeds: Range<u64>, ours: Contender) {
    let worlds: Vec<_> = seeds.map(World::drawn).collect();
    let mut progress = Progress::of(worlds.len() * 3 * Weather::ALL.len());
    let columns = ["Calls a deadline", "Lost, 1 process", "Worst", "Lost, 20", "Worst", "backon"];
    header("World", columns.map(String::from));
    for world in worlds {
        let mut cells = vec![format!("{}: {world}", world.seed), format!("{:.0}", world.demand())];
        for processes in [1, 20] {
            let scores = scores(ours, &[world], processes, &mut progress);
            let worst = scores.iter().min_by(|a, b| a.served().total_cmp(&b.served()));
            cells.push(format!("{:.1}", lost(&scores)));
            cells.extend(worst.map(|worst| format!("{:?} {:.0}", worst.weather, worst.served())));
        }
        // backon keeps no state, so the number of processes is nothing to it.
        cells.push(format!("{:.1}", lost(&scores(contender::BACKON, &[world], 1, &mut progress))));
        row(cells);
    }
}
