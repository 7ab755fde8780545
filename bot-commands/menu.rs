//! The chat commands.

use anyhow::Result;
use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use super::{
    CommandContext, agents, audit, channels, conversation, decisions,
    fleet::{self, emergency},
    goal, inbox, login, memory, people, policies, remind, schedules, settings, start, task, tasks,
    watch, webhook,
};
use crate::{
    triggers::{TriggerKind, phrase::RequestSource},
    wording::locale::{Arg, Msg},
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
    let names = Command::iter()
        .take(Command::Help as usize + 1)
        .map(<&str>::from);
    names.map(|name| (name, msg!("menu", command = Arg::Raw(name.into()))))
}

pub(super) fn command(text: &str) -> Option<Command> {
    split(text.trim())?.0.split('@').next()?.parse().ok()
}

/// The name of a command, with any `@bot`, and what follows it. A path such as `/etc/hosts` is no
/// command.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = crate::text::first_word(
        text.strip_prefix('/')
            .filter(|rest| !rest.starts_with(' '))?,
    );
    let name = name.trim_end_matches([':', ',', '.']);
    (!name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_@".contains(c)))
    .then_some((name, rest))
}

pub(super) async fn run(ctx: &mut CommandContext<'_>, name: &str, rest: &str) -> Result<()> {
    let name = name.split('@').next().unwrap_or(name);
    let Ok(command) = name.parse() else {
        refuse!("command-unknown", name = crate::text::line(name, 32))
    };
    match command {
        Command::Fleet
        | Command::Registry
        | Command::Board
        | Command::Runs
        | Command::Costs
        | Command::Tokens
        | Command::Readiness
        | Command::Analytics => Box::pin(fleet::command(ctx, command.into(), rest)).await,
        Command::Fleets => fleet::groups::command(ctx, rest).await,
        Command::Find => fleet::find(ctx, rest).await,
        Command::Incident => emergency::incident(ctx, rest).await,
        Command::Freeze | Command::Unfreeze => {
            emergency::freeze(ctx, command == Command::Freeze).await
        }
        Command::Stopall => emergency::ask_to_stop_all(ctx).await,
        Command::Shift => emergency::shift(ctx, rest).await,
        Command::Start => start::command(ctx, rest).await,
        Command::Kb => super::kb::command(ctx, rest).await,
        Command::Decisions => decisions::list(ctx, 1).await,
        Command::Login => login::link(ctx, "").await,
        Command::Policies => policies::command(ctx, rest).await,
        Command::Agents => agents::command(ctx, rest).await,
        Command::Audit => audit::list(ctx, 1).await,
        Command::Talk => super::talk::command(ctx, rest).await,
        Command::Computers => super::computers::command(ctx, rest).await,
        Command::Rules => super::rules::command(ctx, rest).await,
        Command::Skills => super::skills::command(ctx, rest).await,
        Command::Help => ctx.say(msg!("help")).await,
        Command::Task => task::command(ctx, rest).await,
        Command::Tasks => tasks::command(ctx, rest).await,
        Command::Remind => remind::command(ctx, rest).await,
        Command::Schedule if rest.is_empty() => schedules::list(ctx, None, 1).await,
        Command::Schedule => remind::request(ctx, rest, RequestSource::As(TriggerKind::Run))
            .await
            .map(drop),
        Command::Goal => goal::command(ctx, rest).await,
        Command::Watch => watch::command(ctx, rest).await,
        Command::Webhook => webhook::command(ctx, rest).await,
        Command::Channels => channels::command(ctx, rest).await,
        Command::Inbox => inbox::show(ctx, false, 1).await,
        Command::Digest => inbox::collect(ctx).await,
        Command::Memory => memory::command(ctx, rest).await,
        Command::New => conversation::new(ctx).await,
        Command::Stop => conversation::stop(ctx).await,
        Command::Settings => settings::command(ctx, rest).await,
        Command::People => people::list(ctx, 1).await,
    }
}
