//! Markdown folders in and out, as people keep them: Obsidian vaults, Notion and Outline exports, `docs/` folders.

mod archive;
mod atlas;
mod entry;
mod export;
mod front_matter;
mod import;
mod layout;
mod paths;
mod sources;

pub use self::{
    export::export,
    import::{Report, import},
};

/// Files in one import.
const MOST_FILES: usize = 50_000;

/// Where the kinds of item that are not in the tree are exported to.
fn folder_of(kind: super::Kind) -> Option<&'static str> {
    use super::Kind::*;
    match kind {
        Page => None,
        Task => Some("_tasks"),
        Template => Some("_templates"),
        Document => Some("_documents"),
        File => Some("_files"),
    }
}
