//! A button press. The action is read from the stored message, and its verb authorises it again.

use anyhow::Result;
use serde::Deserialize;

use super::{
    CommandContext, active_runs, agents, audit, channels, decisions, inbox, login, memory, people,
    policies, remind, schedules, settings, task, task_card, tasks, trigger_buttons, trigger_card,
    webhook,
};
use crate::{
    account::preferences::Preference,
    attention::{NoticeButton, TalkButton, outbox::OutboxMessage},
    chat::memory::MemoryButton,
    decisions::earned::EarnedButton,
    fleet::views::{FleetAction, FleetView},
    knowledge::jobs::ReadButton,
    review::policies::PolicySettingButton,
    store::ids::MessageId,
    team::RuleButton,
    triggers::TriggerButton,
    work::TaskButton,
};

/// Each family of buttons has a tag field of its own.
#[derive(Deserialize)]
#[serde(untagged)]
enum ButtonAction {
    Line(TaskButton),
    Trigger(TriggerButton),
    Remembered(MemoryButton),
    Setting(Preference),
    Form(task::TaskDraftButton),
    Card(task_card::TaskCardButton),
    Tasks(tasks::TaskListButton),
    Reading(remind::RemindButton),
    Schedules(schedules::ScheduleListButton),
    Memory(memory::MemoryListButton),
    Settings(settings::SettingsButton),
    People(people::PeopleButton),
    Manage(trigger_card::TriggerCardButton),
    Webhook(webhook::WebhookButton),
    Channels(channels::ChannelButton),
    Inbox(inbox::InboxButton),
    Notice(NoticeButton),
    Decisions(decisions::DecisionButton),
    Login(login::LoginButton),
    Policies(policies::PolicyButton),
    Term(PolicySettingButton),
    Earned(EarnedButton),
    Agents(agents::AgentButton),
    Audit(audit::AuditButton),
    Going(active_runs::ActiveRunsButton),
    Kb(super::kb::KbButton),
    ReadItem(ReadButton),
    RestoreAgent(Box<crate::team::ProfileForm>),
    TalkTo(TalkButton),
    Talk(super::talk::TalkChoiceButton),
    Computers(super::computers::ComputerButton),
    Rule(RuleButton),
    Rules(super::rules::RuleListButton),
    Skills(super::skills::SkillButton),
    Deed(FleetAction),
    View(FleetView),
}

pub async fn press(ctx: &mut CommandContext<'_>, id: MessageId, key: &str) -> Result<()> {
    let message = OutboxMessage::find(ctx.tx, id)
        .await?
        .filter(|message| message.place.address == ctx.chat.place.address);
    let Some((message, action)) = message.and_then(|message| {
        message
            .button(key)
            .map(|button| button.action.clone())
            .map(|action| (message, action))
    }) else {
        refuse!("button-stale")
    };
    let action = serde_json::from_value(action)?;
    // In a group an owner may stop or open anyone's task, and nobody else uses another's buttons.
    let is_theirs = message.person_id == Some(ctx.chat.person.id);
    if !(is_theirs
        || ctx.chat.person.is_owner()
            && matches!(action, ButtonAction::Line(_) | ButtonAction::Trigger(_)))
    {
        refuse!("button-not-yours");
    }
    if ctx.chat.pending_prompt.is_some() {
        ctx.chat.set_pending_prompt(ctx.tx, None).await?;
    }
    if message.unasked {
        crate::briefing::inbox::seen(ctx.tx, &ctx.chat, message.id).await?;
    }
    ctx.pressed = Some(message);
    match action {
        ButtonAction::Line(press) => task_card::line_press(ctx, press).await,
        ButtonAction::Trigger(press) => trigger_buttons::press(ctx, press).await,
        ButtonAction::Remembered(press) => memory::receipt_press(ctx, press).await,
        ButtonAction::Setting(setting) => settings::set(ctx, setting).await,
        ButtonAction::Form(press) => task::press(ctx, press).await,
        ButtonAction::Card(press) => task_card::press(ctx, press).await,
        ButtonAction::Tasks(press) => tasks::press(ctx, press).await,
        ButtonAction::Reading(press) => remind::press(ctx, press).await,
        ButtonAction::Schedules(press) => schedules::press(ctx, press).await,
        ButtonAction::Memory(press) => memory::press(ctx, press).await,
        ButtonAction::Settings(press) => settings::press(ctx, press).await,
        ButtonAction::Manage(press) => trigger_card::press(ctx, press).await,
        ButtonAction::Webhook(press) => webhook::press(ctx, press).await,
        ButtonAction::Channels(press) => channels::press(ctx, press).await,
        ButtonAction::Inbox(press) => inbox::press(ctx, press).await,
        ButtonAction::Notice(NoticeButton::Options { topic }) => {
            settings::offer_lanes(ctx, topic).await
        }
        ButtonAction::Decisions(press) => decisions::press(ctx, press).await,
        ButtonAction::Login(press) => login::press(ctx, press).await,
        ButtonAction::Policies(press) => policies::press(ctx, press).await,
        ButtonAction::Term(press) => policies::press_setting(ctx, press).await,
        ButtonAction::Earned(press) => policies::revoke(ctx, press).await,
        ButtonAction::Agents(press) => agents::press(ctx, press).await,
        ButtonAction::Audit(press) => audit::list(ctx, press.audit).await,
        ButtonAction::Going(press) => active_runs::list(ctx, press.going).await,
        ButtonAction::Kb(press) => super::kb::press(ctx, press).await,
        ButtonAction::ReadItem(press) => super::kb::open(ctx, press.read_item).await,
        ButtonAction::RestoreAgent(form) => agents::restore(ctx, *form).await,
        ButtonAction::TalkTo(press) => super::talk::switch(ctx, press).await,
        ButtonAction::Talk(press) => super::talk::press(ctx, press).await,
        ButtonAction::Computers(press) => super::computers::press(ctx, press).await,
        ButtonAction::Rule(press) => super::rules::press(ctx, press).await,
        ButtonAction::Rules(press) => super::rules::list(ctx, press.rules).await,
        ButtonAction::Skills(press) => super::skills::press(ctx, press).await,
        ButtonAction::Deed(deed) => super::fleet::press(ctx, deed).await,
        ButtonAction::View(view) => super::fleet::show(ctx, view).await,
        ButtonAction::People(press) => people::press(ctx, press).await,
    }
}
