//! How many calls does each library get served when the server misbehaves?

mod by_hand;
mod clock;
mod contender;
mod peers;
mod picture;
#[path = "../../../examples/herd/progress.rs"]
mod progress;
mod tables;
mod world;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use contender::{ALL, BACKON, FAILSAFE, LATE, VIA};
use world::Weather;

const USAGE: &str = "usage: weather [COMMAND]
  standard [FIRST END]  every library in the standard world, over these seeds (100 105)
  late                  processes that start in the middle of the weather
  drawn [FIRST END]     a world drawn from each of these seeds (100 120)
  draw FOLDER           a picture of each weather, and weather.svg of three";

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    if let Err(error) = run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    let seeds = |first: &str, end: &str| match (first.parse(), end.parse()) {
        (Ok(first), Ok(end)) if first < end => Ok(first..end),
        _ => Err("seeds are two whole numbers, the lesser first"),
    };
    match *arguments {
        [] | ["standard"] => tables::standard(100..105, ALL),
        ["standard", first, end] => tables::standard(seeds(first, end)?, ALL),
        ["late"] => tables::standard(100..105, &[BACKON, LATE]),
        ["drawn"] => tables::drawn(100..120, VIA),
        ["drawn", first, end] => tables::drawn(seeds(first, end)?, VIA),
        ["draw", folder] => draw(Path::new(folder))?,
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

fn draw(folder: &Path) -> Result<(), Box<dyn Error>> {
    let shown = [BACKON, FAILSAFE, VIA];
    fs::create_dir_all(folder)?;
    let mut progress = progress::Progress::of(tables::PROCESSES.len() * Weather::ALL.len());
    for processes in tables::PROCESSES {
        for weather in Weather::ALL {
            let path = folder.join(format!("{weather:?}-{processes}.svg"));
            picture::draw(&path, shown, &[weather], processes)?;
            progress.step();
        }
    }
    let telling = [Weather::Blips, Weather::Outage, Weather::Surge];
    picture::draw(&folder.join("weather.svg"), shown, &telling, 20)
}
