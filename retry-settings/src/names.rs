//! Matching the name of a setting, and advice when it matches none.

/// Our names, and what other libraries call the same thing.
const ELSEWHERE: &[(&str, &str)] = &[
    ("attempts", "retries max_retries max_attempts max_times times tries max_tries count stop"),
    ("base", "delay wait interval min min_delay base_delay wait_duration"),
    ("base", "initial_delay initial_backoff initial_interval"),
    ("cap", "max max_delay max_wait max_backoff max_interval"),
    ("factor", "multiplier backoff_multiplier"),
    ("policy", "retry"),
    ("when", "if retry_if retry_on condition"),
    ("on_retry", "notify"),
    ("deadline", "total_delay max_elapsed_time"),
    ("breaker", "circuit_breaker"),
    ("rate_limit", "rate rate_limiter"),
    ("failures", "threshold failure_threshold consecutive"),
    ("open_for", "cooldown reset_timeout"),
    ("slots", "max_concurrent max_concurrent_calls permits"),
];

/// A name further than this from all of ours is not a slip of the finger.
const MOST_EDITS: usize = 2;

/// Whether two names differ only in their case and their separators.
#[must_use]
pub fn same(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other))
}

/// Says which of `known` to write, if `typed` is a misspelling or another library's name for it.
///
/// ```
/// use retry_settings::names::advice;
///
/// assert_eq!(advice("maxDelay", &["base", "cap"]).unwrap(), "write `cap`");
/// assert_eq!(advice("bsae", &["base", "cap"]).unwrap(), "write `base`");
/// assert_eq!(advice("cooldown", &["base", "cap"]), None);
/// ```
#[must_use]
pub fn advice(typed: &str, known: &[&str]) -> Option<String> {
    let renamed = ELSEWHERE.iter().find_map(|(ours, theirs)| {
        (known.contains(ours) && theirs.split(' ').any(|name| same(name, typed))).then_some(*ours)
    });
    Some(match renamed.or_else(|| nearest(typed, known))? {
        "attempts" => "write `attempts`, which counts the first attempt too".to_owned(),
        ours => format!("write `{ours}`"),
    })
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).map(|c| c.to_ascii_lowercase())
}

fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let distances = known.iter().map(|name| (edits(typed, name), *name));
    distances
        .min_by_key(|(edits, _)| *edits)
        .filter(|(edits, _)| *edits <= MOST_EDITS)
        .map(|(_, name)| name)
}

/// The edit distance. A crate for this would be in every user's build.
fn edits(typed: &str, known: &str) -> usize {
    let known: Vec<_> = letters(known).collect();
    let mut row: Vec<usize> = (0..=known.len()).collect();
    // Any more letters are too far already, and a file may hold millions of them.
    for letter in letters(typed).take(known.len() + MOST_EDITS + 1) {
        let mut diagonal = row[0];
        row[0] += 1;
        for (index, &other) in known.iter().enumerate() {
            let best =
                (diagonal + usize::from(letter != other)).min(row[index].min(row[index + 1]) + 1);
            diagonal = std::mem::replace(&mut row[index + 1], best);
        }
    }
    row[known.len()]
}
