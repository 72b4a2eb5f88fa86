//! Advice for a name that is not an option.

use super::table::TABLE;

/// Other libraries' names, and ours.
const ELSEWHERE: &[(&[&str], &str)] = &[
    (
        &[
            "retries",
            "max_retries",
            "max_attempts",
            "max_times",
            "times",
            "tries",
            "max_tries",
            "count",
            "stop",
        ],
        "attempts",
    ),
    (&["delay", "wait", "min_delay", "base_delay", "initial_delay", "interval", "min"], "base"),
    (&["max_delay", "max_wait", "max_interval", "max"], "cap"),
    (&["multiplier"], "factor"),
    (&["if", "retry_if", "retry_on", "condition"], "when"),
    (&["notify"], "on_retry"),
    (&["total_delay", "max_elapsed_time"], "deadline"),
    (&["circuit_breaker"], "breaker"),
];

pub fn message(key: &str) -> String {
    let name = key.to_lowercase();
    let theirs =
        ELSEWHERE.iter().find(|(theirs, _)| theirs.contains(&&*name)).map(|(_, ours)| *ours);
    let nearest =
        TABLE.iter().map(|row| (edits(&name, row.name), row.name)).min_by_key(|(edits, _)| *edits);
    let advice = match theirs.or(nearest.filter(|(edits, _)| *edits <= 2).map(|(_, ours)| ours)) {
        Some("attempts") => "write `attempts`, which counts the first attempt too".to_owned(),
        Some(ours) => format!("write `{ours}`"),
        None => format!(
            "the options are {}",
            TABLE.iter().map(|row| row.name).collect::<Vec<_>>().join(", ")
        ),
    };
    format!("unknown option `{key}`; {advice}")
}

/// The edit distance. A crate for this would be in every user's build.
fn edits(typed: &str, known: &str) -> usize {
    let mut row: Vec<usize> = (0..=known.len()).collect();
    for letter in typed.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (index, other) in known.bytes().enumerate() {
            let best =
                (diagonal + usize::from(letter != other)).min(row[index].min(row[index + 1]) + 1);
            diagonal = std::mem::replace(&mut row[index + 1], best);
        }
    }
    row[known.len()]
}
