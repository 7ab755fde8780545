//! Markdown folders in and out, as people keep them: Obsidian vaults, Notion and Outline exports,
//! `docs/` folders.

mod archive;

mod entry;
mod export;
mod front_matter;
mod import;
mod index;
mod layout;
mod paths;
mod sources;

pub use self::{
    export::export,
    import::{TextCleaner, import},
};
use crate::wording::locale::Msg;

/// The most files that one import may have.
const MAX_FILES: usize = 50_000;

/// Where the kinds of item that are not in the tree are exported to.
fn folder_of(kind: super::ItemKind) -> Option<&'static str> {
    use super::ItemKind::*;
    match kind {
        Page => None,
        Task => Some("_tasks"),
        Template => Some("_templates"),
        Document => Some("_documents"),
        File => Some("_files"),
    }
}

/// The note on a file that is left out because it could not be read.
fn unreadable(error: impl ToString) -> Msg {
    msg!("import-skip-unreadable", cause = error.to_string())
}
