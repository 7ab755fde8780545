//! A button press. The action is read from the stored message, and its verb authorises it again.

use anyhow::Result;
use serde::Deserialize;

use super::{
    Visit, agents, audit, channels, decisions, going, inbox, login, memory, people, policies, remind, schedules,
    settings, task, task_card, tasks, trigger_buttons, trigger_card, webhook,
};
use crate::{
    attention::{NoticeButton, TalkButton, outbox::Message},
    chat::memory::MemoryButton,
    decisions::earned::EarnedButton,
    fleet::views::{Deed, View},
    ids::MessageId,
    knowledge::chores::ReadButton,
    preferences::Setting,
    review::policies::TermButton,
    team::RuleButton,
    triggers::TriggerButton,
    work::TaskButton,
};

/// Each family of buttons has a tag field of its own.
#[derive(Deserialize)]
#[serde(untagged)]
enum Action {
    Line(TaskButton),
    Trigger(TriggerButton),
    Remembered(MemoryButton),
    Setting(Setting),
    Form(task::Press),
    Card(task_card::Press),
    Tasks(tasks::Press),
    Reading(remind::Press),
    Schedules(schedules::Press),
    Memory(memory::Press),
    Settings(settings::Press),
    People(people::Press),
    Manage(trigger_card::Press),
    Webhook(webhook::Press),
    Channels(channels::Press),
    Inbox(inbox::Press),
    Notice(NoticeButton),
    Decisions(decisions::Press),
    Login(login::Press),
    Policies(policies::Press),
    Term(TermButton),
    Earned(EarnedButton),
    Agents(agents::Press),
    Audit(audit::Press),
    Going(going::Press),
    Kb(super::kb::Press),
    ReadItem(ReadButton),
    RestoreAgent(Box<crate::team::Form>),
    TalkTo(TalkButton),
    Talk(super::talk::Press),
    Computers(super::computers::Press),
    Rule(RuleButton),
    Rules(super::rules::Press),
    Skills(super::skills::Press),
    Deed(Deed),
    View(View),
}

pub async fn press(visit: &mut Visit<'_>, id: MessageId, key: &str) -> Result<()> {
    let message =
        Message::find(visit.tx, id).await?.filter(|message| message.place.address == visit.chat.place.address);
    let Some((message, action)) = message
        .and_then(|message| message.button(key).map(|button| button.action.clone()).map(|action| (message, action)))
    else {
        refuse!("button-stale")
    };
    let action = serde_json::from_value(action)?;
    // In a group an owner may stop or open anyone's task, and nobody else uses another's buttons.
    let is_theirs = message.person_id == Some(visit.chat.person.id);
    if !(is_theirs || visit.chat.person.is_owner() && matches!(action, Action::Line(_) | Action::Trigger(_))) {
        refuse!("button-not-yours");
    }
    if visit.chat.awaited.is_some() {
        visit.chat.set_awaited(visit.tx, None).await?;
    }
    if message.unasked {
        crate::briefing::inbox::seen(visit.tx, &visit.chat, message.id).await?;
    }
    visit.pressed = Some(message);
    match action {
        Action::Line(press) => task_card::line_press(visit, press).await,
        Action::Trigger(press) => trigger_buttons::press(visit, press).await,
        Action::Remembered(press) => memory::receipt_press(visit, press).await,
        Action::Setting(setting) => settings::set(visit, setting).await,
        Action::Form(press) => task::press(visit, press).await,
        Action::Card(press) => task_card::press(visit, press).await,
        Action::Tasks(press) => tasks::press(visit, press).await,
        Action::Reading(press) => remind::press(visit, press).await,
        Action::Schedules(press) => schedules::press(visit, press).await,
        Action::Memory(press) => memory::press(visit, press).await,
        Action::Settings(press) => settings::press(visit, press).await,
        Action::Manage(press) => trigger_card::press(visit, press).await,
        Action::Webhook(press) => webhook::press(visit, press).await,
        Action::Channels(press) => channels::press(visit, press).await,
        Action::Inbox(press) => inbox::press(visit, press).await,
        Action::Notice(NoticeButton::Options { topic }) => settings::offer_lanes(visit, topic).await,
        Action::Decisions(press) => decisions::press(visit, press).await,
        Action::Login(press) => login::press(visit, press).await,
        Action::Policies(press) => policies::press(visit, press).await,
        Action::Term(press) => policies::press_term(visit, press).await,
        Action::Earned(press) => policies::revoke(visit, press).await,
        Action::Agents(press) => agents::press(visit, press).await,
        Action::Audit(press) => audit::list(visit, press.audit).await,
        Action::Going(press) => going::list(visit, press.going).await,
        Action::Kb(press) => super::kb::press(visit, press).await,
        Action::ReadItem(press) => super::kb::open(visit, press.read_item).await,
        Action::RestoreAgent(form) => agents::restore(visit, *form).await,
        Action::TalkTo(press) => super::talk::switch(visit, press).await,
        Action::Talk(press) => super::talk::press(visit, press).await,
        Action::Computers(press) => super::computers::press(visit, press).await,
        Action::Rule(press) => super::rules::press(visit, press).await,
        Action::Rules(press) => super::rules::list(visit, press.rules).await,
        Action::Skills(press) => super::skills::press(visit, press).await,
        Action::Deed(deed) => super::fleet::press(visit, deed).await,
        Action::View(view) => super::fleet::show(visit, view).await,
        Action::People(press) => people::press(visit, press).await,
    }
}
