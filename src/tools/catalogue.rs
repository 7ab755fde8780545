//! The hub's own tools: who is offered each, what the gate weighs in a call, and what its result
//! shows the model.

use std::sync::LazyLock;

use serde_json::Value;

use super::{
    Caller, ask, channel, delegate, fetch_url, files, find_tools, finish_goal, fleet, give_up,
    knowledge, manage_task, memory, notify, permission, rank, read_output, run_command, schedule,
    settings, skills, status, team,
    tool::{Risk, Tool},
    watch, web_search, webhook,
};
use crate::{run::Exposure, work::TaskPurpose};

pub(super) static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let anyone = |_: &Caller| true;
    let in_task = |caller: &Caller| {
        matches!(
            caller.purpose(),
            Some(TaskPurpose::Work | TaskPurpose::Goal)
        )
    };
    let has_workspace = |caller: &Caller| caller.context.workspace.is_some();
    let in_chat = |caller: &Caller| caller.task.is_none();
    let in_private = |caller: &Caller| caller.task.is_none() && !caller.chat.place.is_group();
    let in_charge = |caller: &Caller| {
        matches!(
            caller.purpose(),
            None | Some(TaskPurpose::Work | TaskPurpose::Goal)
        )
    };
    fn reads_web(caller: &Caller) -> bool {
        !matches!(
            caller.purpose(),
            Some(TaskPurpose::Editor | TaskPurpose::Digest | TaskPurpose::Skill)
        )
    }
    let change = Risk::Change(|_, _| true);
    let outside = |_: &Value| Exposure::OUTSIDE;
    vec![
        Tool::record::<delegate::Delegate>("delegate", in_charge).following_up(),
        Tool::record::<manage_task::ManageTask>("manage_task", in_charge)
            .following_up()
            .at_stake(Risk::Change(manage_task::steers)),
        Tool::record::<ask::Ask>("ask", in_task),
        Tool::record::<give_up::GiveUp>("give_up", in_task),
        Tool::record::<finish_goal::FinishGoal>("finish_goal", |caller| {
            caller.purpose() == Some(TaskPurpose::Goal)
        }),
        Tool::record::<notify::Notify>("notify", |caller| {
            caller.purpose() == Some(TaskPurpose::Check)
        }),
        Tool::record::<rank::Rank>("rank", |caller| {
            caller.purpose() == Some(TaskPurpose::Editor)
        }),
        Tool::read::<fetch_url::FetchUrl>("fetch_url", reads_web)
            .on("url")
            .at_stake(Risk::Address)
            .showing(outside),
        Tool::read::<web_search::WebSearch>("web_search", |caller| {
            reads_web(caller) && caller.hub.config.search.is_some()
        })
        .on("query")
        .showing(outside),
        Tool::read::<files::ReadFile>("read_file", has_workspace)
            .on("path")
            .showing(|_| Exposure::PRIVATE),
        Tool::act::<files::WriteFile>("write_file", has_workspace).on("path"),
        Tool::act::<run_command::RunCommand>("run_command", has_workspace)
            .on("command")
            .at_stake(Risk::Command),
        Tool::read::<files::SendFile>("send_file", has_workspace).on("path"),
        Tool::read::<skills::UseSkill>("use_skill", |caller| {
            reads_web(caller) && !caller.context.catalog.skills.is_empty()
        })
        .on("name"),
        Tool::record::<skills::SaveSkill>("save_skill", |caller| {
            caller.purpose() == Some(TaskPurpose::Skill)
        }),
        Tool::record::<permission::Permission>(crate::run::PERMISSION, |caller| {
            caller.task.is_some_and(|task| task.route.coder().is_some())
        })
        .at_stake(Risk::Engine),
        Tool::read::<find_tools::FindTools>(find_tools::NAME, |caller| {
            !caller.context.remote.is_empty()
        })
        .on("query"),
        Tool::read::<read_output::ReadOutput>("read_output", anyone).showing(outside),
        Tool::read::<status::StatusTool>("status", in_chat).showing(|arguments| {
            if arguments["task"].is_null() {
                Exposure::NONE
            } else {
                Exposure::OUTSIDE
            }
        }),
        Tool::record::<schedule::ScheduleTool>("schedule", in_chat)
            .storing(schedule::content)
            .following_up()
            .at_stake(Risk::Change(|_, arguments| {
                arguments["action"] != "history"
            }))
            .showing(|arguments| {
                if arguments["action"] == "history" {
                    Exposure::OUTSIDE
                } else {
                    Exposure::NONE
                }
            }),
        Tool::record::<watch::WatchTool>("watch", in_chat)
            .storing(watch::content)
            .following_up()
            .at_stake(change),
        Tool::record::<channel::ChannelTool>("channel", in_chat)
            .following_up()
            .at_stake(change),
        Tool::record::<webhook::WebhookTool>("webhook", in_private)
            .following_up()
            .at_stake(change),
        Tool::record::<team::TeamTool>("team", in_private).at_stake(change),
        Tool::record::<fleet::FleetTool>("fleet", |caller| {
            caller.task.is_none() && !caller.chat.place.is_group() && caller.chat.person.is_owner()
        })
        .at_stake(Risk::Change(|_, arguments| !arguments["action"].is_null()))
        .showing(|arguments| {
            if arguments["action"].is_null() {
                Exposure::BOTH
            } else {
                Exposure::NONE
            }
        }),
        Tool::record::<memory::MemoryTool>("memory", in_private)
            .storing(memory::content)
            .at_stake(change),
        Tool::record::<settings::SettingsTool>("settings", in_private)
            .storing(settings::content)
            .at_stake(Risk::Change(|_, arguments| !arguments["value"].is_null())),
    ]
});

pub fn names() -> impl Iterator<Item = &'static str> {
    TOOLS
        .iter()
        .map(|tool| &tool.spec)
        .chain(knowledge::TOOLS.iter().map(|tool| &tool.spec))
        .map(|spec| spec.name.as_str())
}
