use retry_benches::{contender::with_timers, rows};
fn main(){ let a:Vec<_>=std::env::args().collect(); with_timers(||{ let r=rows::all().into_iter().find(|r|r.job==a[1]).unwrap(); let _=r.contenders[a[2].parse::<usize>().unwrap()].time(1,a[3].parse().unwrap());})}
