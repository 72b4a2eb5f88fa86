//! Guards, limits and nested calls together, through every interface.

mod blame;
mod layer;
mod nested_blame;
mod nested_limits;
mod nested_slots;
mod recovery;
mod rig;
mod scope;
mod simulation;
