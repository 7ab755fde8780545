//! Telegram's menu of commands, and telling a command from other text.

use strum::IntoEnumIterator;

pub use super::routes::Command;
use crate::{
    text,
    wording::locale::{Arg, Msg},
};

/// The name and description of each command in the menu, which ends with `/help`.
pub fn everyday() -> impl Iterator<Item = (&'static str, Msg)> {
    let names = Command::iter()
        .take(Command::Help as usize + 1)
        .map(<&str>::from);
    names.map(|name| (name, msg!("menu", command = Arg::Raw(name.into()))))
}

pub(super) fn command(text: &str) -> Option<Command> {
    let (name, _) = split(text.trim())?;
    name.split('@').next()?.parse().ok()
}

/// The name of a command, with any `@bot`, and what follows it. A path such as `/etc/hosts` is no
/// command.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let line = text
        .strip_prefix('/')
        .filter(|rest| !rest.starts_with(' '))?;
    let (name, rest) = text::first_word(line);
    let name = name.trim_end_matches([':', ',', '.']);
    let fits_a_name = |c: char| c.is_ascii_alphanumeric() || "_@".contains(c);
    let is_name = !name.is_empty() && name.chars().all(fits_a_name);
    is_name.then_some((name, rest))
}
