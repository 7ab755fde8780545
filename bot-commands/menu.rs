//! The chat commands.

use anyhow::Result;
use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use super::{
    Visit, agents, audit, channels, conversation, decisions,
    fleet::{self, emergency},
    goal, inbox, login, memory, people, policies, remind, schedules, settings, start, task, tasks, watch, webhook,
};
use crate::{
    locale::{Arg, Msg},
    triggers::{Kind, phrase::Asked},
};

/// In the order of Telegram's menu.
#[derive(Clone, Copy, PartialEq, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Command {
    Task,
    Tasks,
    Remind,
    Schedule,
    Watch,
    Decisions,
    Inbox,
    New,
    Settings,
    Help,
    Goal,
    Kb,
    Fleet,
    Stop,
    Digest,
    Webhook,
    Channels,
    Memory,
    People,
    Login,
    Policies,
    Agents,
    Audit,
    Talk,
    Computers,
    Rules,
    Skills,
    Fleets,
    Registry,
    Board,
    Runs,
    Costs,
    Tokens,
    Readiness,
    Analytics,
    Find,
    Incident,
    Freeze,
    Unfreeze,
    Stopall,
    Shift,
    Start,
}

/// The name and description of each command in the menu, which ends with `/help`.
pub fn everyday() -> impl Iterator<Item = (&'static str, Msg)> {
    let names = Command::iter().take(Command::Help as usize + 1).map(<&str>::from);
    names.map(|name| (name, msg!("menu", command = Arg::Raw(name.into()))))
}

pub(super) fn command(text: &str) -> Option<Command> {
    split(text.trim())?.0.split('@').next()?.parse().ok()
}

/// The name of a command, with any `@bot`, and what follows it. A path such as `/etc/hosts` is no command.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = crate::text::first_word(text.strip_prefix('/').filter(|rest| !rest.starts_with(' '))?);
    let name = name.trim_end_matches([':', ',', '.']);
    (!name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_@".contains(c))).then_some((name, rest))
}

pub(super) async fn run(visit: &mut Visit<'_>, name: &str, rest: &str) -> Result<()> {
    let name = name.split('@').next().unwrap_or(name);
    let Ok(command) = name.parse() else { refuse!("command-unknown", name = crate::text::line(name, 32)) };
    match command {
        Command::Fleet
        | Command::Registry
        | Command::Board
        | Command::Runs
        | Command::Costs
        | Command::Tokens
        | Command::Readiness
        | Command::Analytics => Box::pin(fleet::command(visit, command.into(), rest)).await,
        Command::Fleets => fleet::groups::command(visit, rest).await,
        Command::Find => fleet::find(visit, rest).await,
        Command::Incident => emergency::incident(visit, rest).await,
        Command::Freeze | Command::Unfreeze => emergency::freeze(visit, command == Command::Freeze).await,
        Command::Stopall => emergency::ask_to_stop_all(visit).await,
        Command::Shift => emergency::shift(visit, rest).await,
        Command::Start => start::command(visit, rest).await,
        Command::Kb => super::kb::command(visit, rest).await,
        Command::Decisions => decisions::list(visit, 1).await,
        Command::Login => login::link(visit, "").await,
        Command::Policies => policies::command(visit, rest).await,
        Command::Agents => agents::command(visit, rest).await,
        Command::Audit => audit::list(visit, 1).await,
        Command::Talk => super::talk::command(visit, rest).await,
        Command::Computers => super::computers::command(visit, rest).await,
        Command::Rules => super::rules::command(visit, rest).await,
        Command::Skills => super::skills::command(visit, rest).await,
        Command::Help => visit.say(msg!("help")).await,
        Command::Task => task::command(visit, rest).await,
        Command::Tasks => tasks::command(visit, rest).await,
        Command::Remind => remind::command(visit, rest).await,
        Command::Schedule if rest.is_empty() => schedules::list(visit, None, 1).await,
        Command::Schedule => remind::request(visit, rest, Asked::As(Kind::Run)).await.map(drop),
        Command::Goal => goal::command(visit, rest).await,
        Command::Watch => watch::command(visit, rest).await,
        Command::Webhook => webhook::command(visit, rest).await,
        Command::Channels => channels::command(visit, rest).await,
        Command::Inbox => inbox::show(visit, false, 1).await,
        Command::Digest => inbox::collect(visit).await,
        Command::Memory => memory::command(visit, rest).await,
        Command::New => conversation::new(visit).await,
        Command::Stop => conversation::stop(visit).await,
        Command::Settings => settings::command(visit, rest).await,
        Command::People => people::list(visit, 1).await,
    }
}
