//! The tower layer.

mod echoes;
mod grpc;
mod grpc_bodies;
mod hedging;
mod hyper_and_axum;
mod methods;
mod options;
mod readiness;
mod requests;
mod scripted;
mod types;
mod via;
