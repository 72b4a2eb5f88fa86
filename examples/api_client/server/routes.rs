//! The catalogue's API.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use axum::extract::{Path, Query, Request, State};
use axum::http::header::{AUTHORIZATION, RETRY_AFTER};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use tokio::sync::watch;

use super::files;
use super::script::{Seen, Step};
use crate::client::{Item, Page, Receipt};

pub const SECRET: &str = "open sesame";
const ITEMS: u32 = 25;
const PAGE: u32 = 10;

#[derive(Default)]
pub struct Catalogue {
    records: Mutex<Records>,
    /// Every request but the logins.
    pub seen: watch::Sender<Vec<Seen>>,
    /// While this is true, those requests get no answer.
    pub is_holding: watch::Sender<bool>,
}

#[derive(Default)]
pub struct Records {
    pub script: VecDeque<Step>,
    pub login_script: VecDeque<Step>,
    pub logins: usize,
    pub valid_token: Option<String>,
    /// The ids in each batch that has come.
    pub batches: Vec<Vec<u32>>,
    file_version: u8,
}

impl Catalogue {
    pub fn records(&self) -> MutexGuard<'_, Records> {
        self.records.lock().expect("no handler panics")
    }
}

type Shared = State<Arc<Catalogue>>;

pub fn router(catalogue: Arc<Catalogue>) -> Router {
    Router::new()
        .route("/items", get(list).put(store))
        .route("/items/{id}", get(|Path(id)| async move { Json(item(id)) }))
        .route_layer(from_fn_with_state(Arc::clone(&catalogue), check_token))
        .route("/file", get(file))
        .route_layer(from_fn_with_state(Arc::clone(&catalogue), follow_script))
        .route("/token", post(log_in))
        .with_state(catalogue)
}

pub fn item(id: u32) -> Item {
    Item { id, name: format!("item {id}") }
}

async fn follow_script(State(catalogue): Shared, mut request: Request, next: Next) -> Response {
    let step = catalogue.records().script.pop_front().unwrap_or_default();
    let seen = Seen {
        at: Instant::now(),
        target: request.uri().to_string(),
        range: files::range_start(request.headers()),
        has_token: request.headers().contains_key(AUTHORIZATION),
    };
    catalogue.seen.send_modify(|all| all.push(seen));
    let mut is_holding = catalogue.is_holding.subscribe();
    is_holding.wait_for(|is_holding| !is_holding).await.expect("the sender is alive");

    request.extensions_mut().insert(step);
    match failure(step) {
        Some(failure) => failure,
        None => next.run(request).await,
    }
}

fn failure(step: Step) -> Option<Response> {
    let status = |code| StatusCode::from_u16(code).expect("the script names a status");
    match step {
        Step::Fail(code) => Some(status(code).into_response()),
        Step::RetryAfter(code) => Some((status(code), [(RETRY_AFTER, "1")]).into_response()),
        _ => None,
    }
}

async fn check_token(State(catalogue): Shared, request: Request, next: Next) -> Response {
    let valid = catalogue.records().valid_token.as_ref().map(|token| format!("Bearer {token}"));
    match (request.headers().get(AUTHORIZATION), valid) {
        (Some(given), Some(valid)) if *given == valid => next.run(request).await,
        _ => StatusCode::UNAUTHORIZED.into_response(),
    }
}

async fn log_in(State(catalogue): Shared, Json(secret): Json<String>) -> Response {
    let mut records = catalogue.records();
    records.logins += 1;
    if let Some(failure) = records.login_script.pop_front().and_then(failure) {
        return failure;
    }
    if secret != SECRET {
        return StatusCode::UNAUTHORIZED.into_response();
    }
    let token = format!("token-{}", records.logins);
    records.valid_token = Some(token.clone());
    Json(token).into_response()
}

async fn list(
    Extension(step): Extension<Step>,
    Query(query): Query<HashMap<String, u32>>,
) -> Json<Page> {
    let start = query.get("cursor").copied().unwrap_or(0);
    let end = ITEMS.min(start + PAGE);
    let next = if matches!(step, Step::RepeatPage) { start } else { end };
    let items = (start..end).map(item).collect();
    Json(Page { items, next: (next < ITEMS).then(|| next.to_string()) })
}

async fn store(
    State(catalogue): Shared,
    Extension(step): Extension<Step>,
    Json(items): Json<Vec<Item>>,
) -> Json<Receipt> {
    catalogue.records().batches.push(items.iter().map(|item| item.id).collect());
    let handled = if let Step::StoreOnly(count) = step { count } else { items.len() };
    let mut receipt = Receipt::default();
    for item in items.iter().take(handled) {
        let list = if item.name.is_empty() { &mut receipt.rejected } else { &mut receipt.stored };
        list.push(item.id);
    }
    Json(receipt)
}

async fn file(
    State(catalogue): Shared,
    Extension(step): Extension<Step>,
    headers: HeaderMap,
) -> Response {
    files::serve(&mut catalogue.records().file_version, step, &headers)
}
