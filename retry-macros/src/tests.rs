//! Whatever tokens arrive, the answer is a function or a compile error: never a panic or a hang.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use proc_macro2::{Group, TokenStream, TokenTree};

use crate::options::TABLE;
use crate::{rewrite, try_rewrite};

const ROUNDS: u64 = 3000;

/// Each is accepted on its own by at least one of [`ITEMS`].
const OPTIONS: &[&str] = &[
    "",
    r#"attempts = 5, base = "8ms", cap = "1m30s", factor = 1.5, jitter = "half""#,
    r#"attempts = "unlimited", backoff = "linear", step = STEP, first_wait = "0s""#,
    r#"policy = self.policy, reset_after = "1s", max_retry_after = limit, name = "x""#,
    "when = Error::is_transient, when_ok = |n| *n > 1, on_retry = self.hook, on_give_up = log()",
    r#"timeout = "1s", deadline = end, attempt = a, map_abort = move |_| e, fallback = make()"#,
    "breaker = self.breaker, budget = BUDGET, bulkhead = SLOTS, crate = ::renamed",
    r#"isolate, bulkhead = SLOTS, timeout = "1s", clone(x), attempt = a"#,
    r#"hedge = "5ms", clone(n)"#,
    "prepare(x = x.into(), n = f(n)?), clone(x)",
    "keep(x), sleep = nap, seed = 7",
];

const ITEMS: &[&str] = &[
    "pub fn f(x: Vec<u8>, #[cfg(unix)] _: u8) -> io::Result<u8> { #![allow(unused)] g(x, a.permanent(h())?)? }",
    r#"async fn f<'a, T>(&self, n: u8, x: &'a T) -> Result<&'a (impl A<B = C> + D), E> { h("{x}").await }"#,
    "unsafe fn f(&mut self, (x, [y, ..]): (&mut u8, [u8; 2]), z: Option<&mut dyn W>) -> Option<u8> {
        use a::b; fn g(x: u8) {} let this = self; w(x, z, a.remaining())
    }",
    "fn f(self: Pin<&mut Self>, S { x, .. }: S) -> impl Future<Output = Result<u8, E>> {
        let y = |z| -> u8 { return z }; async move { self.g(x, y) }.instrument(span)
    }",
    "fn f<'async_trait>(&'async_trait mut self, x: u8) -> Pin<Box<dyn Future<Output = R>>> {
        Box::pin(async move { let mut __self = self; let x = x; let __ret: R = { __self.g(x) }; __ret })
    }",
];

const ODD_TOKENS: &str = r#"
    0 -1 1e999 4294967296 8ms 0xff 1u8 "" "8" "-1s" "99999999999999999999d" "µ" "a b" b"x" c"x" 'x'
    true _ r#fn r#attempts self Self crate super const async move return impl fn use mut 'a 'static
    é < > | || & :: ; , = => -> . .. # ! $ ? () [] {} (,) (_) (self) (mut x)
"#;

fn parse(text: &str) -> TokenStream {
    text.parse().unwrap()
}

fn every_token(stream: TokenStream) -> Vec<TokenTree> {
    let with_contents = |token: TokenTree| match &token {
        TokenTree::Group(group) => [every_token(group.stream()), vec![token]].concat(),
        _ => vec![token],
    };
    stream.into_iter().flat_map(with_contents).collect()
}

/// Drops, replaces or adds to about one token in `rarity`, at any depth.
fn mangle(stream: TokenStream, rarity: u32, spare: &[TokenTree], rng: &mut Rng) -> TokenStream {
    let mut mangled = Vec::new();
    for token in stream {
        let other = spare[rng.usize(..spare.len())].clone();
        match (rng.u32(..rarity * 3), token) {
            (0, _) => {}
            (1, _) => mangled.push(other),
            (2, token) => mangled.extend([other, token]),
            (_, TokenTree::Group(group)) => {
                let contents = mangle(group.stream(), rarity, spare, rng);
                mangled.push(Group::new(group.delimiter(), contents).into());
            }
            (_, token) => mangled.push(token),
        }
    }
    mangled.into_iter().collect()
}

/// Options and an item.
type Input = [TokenStream; 2];

fn mangled_samples(spare: &[TokenTree], rng: &mut Rng) -> Input {
    [OPTIONS, ITEMS].map(|samples| {
        let sample = parse(samples[rng.usize(..samples.len())]);
        let rarity = [1, 10, 50, 1000][rng.usize(..4)];
        mangle(sample, rarity, spare, rng)
    })
}

/// Real names, so that the tokens after them reach each option's own parser.
fn random_values(spare: &[TokenTree], rng: &mut Rng) -> Input {
    let mut options = TokenStream::new();
    for _ in 0..rng.u8(1..=2) {
        options.extend(parse(TABLE[rng.usize(..TABLE.len())].name));
        options.extend(parse(if rng.u8(..8) == 0 { "" } else { "=" }));
        let length = [0, 1, 1, 1, 1, 2, 3, 9][rng.usize(..8)];
        options.extend((0..length).map(|_| spare[rng.usize(..spare.len())].clone()));
        options.extend(parse(","));
    }
    [options, parse(ITEMS[rng.usize(..ITEMS.len())])]
}

/// Whether the input was accepted.
fn answer(seed: u64, [options, item]: Input) -> bool {
    let accepted = try_rewrite(options.clone(), item.clone()).is_ok();
    let output = rewrite(options, &item).to_string();
    assert_eq!(output.contains("__retry_loop"), accepted, "seed {seed}: {output}");
    assert_eq!(
        output.matches("compile_error").count(),
        usize::from(!accepted),
        "seed {seed}: {output}"
    );
    accepted
}

#[test]
fn the_samples_are_valid_before_they_are_mangled() {
    let accepts = |options, item| try_rewrite(parse(options), parse(item)).is_ok();
    for options in OPTIONS {
        assert!(ITEMS.iter().any(|item| accepts(options, item)), "{options}");
    }
    for item in ITEMS {
        assert!(accepts("", item), "{item}");
    }
}

#[test]
fn mangled_options_and_items_give_a_retried_function_or_one_error() {
    try_many(mangled_samples);
}

#[test]
fn random_tokens_as_any_option_give_a_retried_function_or_one_error() {
    try_many(random_values);
}

fn try_many(input: fn(&[TokenTree], &mut Rng) -> Input) {
    let (sender, answers) = mpsc::channel();
    thread::spawn(move || {
        let spare = every_token(parse(&[OPTIONS, ITEMS, &[ODD_TOKENS; 4]].concat().join(" ")));
        (0..ROUNDS).try_for_each(|seed| {
            sender.send(answer(seed, input(&spare, &mut Rng::with_seed(seed))))
        })
    });
    let wait = |seed: &u64| {
        let answer = answers.recv_timeout(Duration::from_secs(60));
        answer.unwrap_or_else(|error| panic!("seed {seed} panicked or hung: {error}"))
    };
    let accepted = (0..ROUNDS).filter(wait).count();
    assert!((100..2900).contains(&accepted), "{accepted} accepted: one path is barely tried");
}
