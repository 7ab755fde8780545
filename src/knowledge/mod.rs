//! The knowledge base. Agents read it at once, and change it only through a proposal that a person accepts.

pub mod accept;
pub mod chores;
pub mod connected;
pub mod dead_links;
mod draft;
mod edit;
pub mod files;
mod fragments;
pub mod history;
mod item;
pub mod links;
pub mod meanings;
mod merge;
pub mod outline;
mod project;
mod proposal;
pub mod revert;
mod reword;
pub mod search;
mod text_merge;
mod ticks;
mod traces;
pub mod transfer;
mod tree;

pub use self::{
    draft::{Author, Draft, Origin},
    edit::{Edit, Fields, Text},
    item::{Byline, Doc, Item, Kind, LARGEST_KB, Stage},
    merge::{Resolved, Stale},
    project::{Access, Project, Right},
    proposal::{Change, Proposal},
    reword::{Reworded, Wording},
};
