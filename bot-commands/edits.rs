//! An edited message corrects what it caused.

use anyhow::Result;

use super::{
    Visit,
    menu::{self, Command},
    reply, trigger_buttons, trigger_card,
};
use crate::{
    chat::{
        inputs::{Cause, Received},
        line,
        memory::Memory,
        turn::Said,
    },
    ids::{TaskId, TriggerId},
    run::Status,
    triggers::{
        Form, Kind, Schedule, State, Trigger,
        phrase::{self, Asked, Guess, Now},
    },
    work::Task,
};

/// What is left to do with an edited message.
pub enum Rest {
    Nothing,
    /// What it had caused is undone, so it is read like a new one.
    Anew,
    /// Only the model can tell what has to change.
    ForModel,
}

pub async fn correct(visit: &mut Visit<'_>, said: &mut Said) -> Result<Rest> {
    let Some(before) = Received::find(visit.tx, visit.chat.id, said.id.unwrap_or_default()).await? else {
        return Ok(Rest::Anew);
    };
    visit.cause = before.cause();
    // Telegram also reports a new preview or a moved live location as an edit.
    if before.has_text(&said.text) || before.forwarded_from.is_some() {
        return Ok(Rest::Nothing);
    }
    match before.cause() {
        Some(Cause::Trigger(id)) => {
            let rest = correct_trigger(visit, id, &before, &said.text).await?;
            said.earlier_text = matches!(rest, Rest::ForModel).then_some(before.text);
            Ok(rest)
        }
        Some(Cause::Task(id)) => correct_task(visit, id, &said.text).await,
        Some(Cause::Memory(id)) => {
            // One that has been deleted since needs no undoing.
            if let Some(memory) = Memory::all_of(visit.tx, visit.chat.person.id).await?.iter().find(|m| m.id == id) {
                memory.set_kept(visit.tx, false).await?;
                visit.send(memory.receipt(false, visit.language())).await?;
            }
            Ok(Rest::Anew)
        }
        Some(Cause::Turn(run)) => {
            said.earlier_text = Some(before.text);
            if line::has_called(visit.tx, run).await? {
                return Ok(Rest::ForModel);
            }
            line::withdraw(visit.tx, run, 1).await.map(|()| Rest::Anew)
        }
        None if menu::split(&said.text).is_some() => Ok(Rest::Anew),
        None => refuse!("edit-too-late"),
    }
}

async fn correct_task(visit: &mut Visit<'_>, id: TaskId, text: &str) -> Result<Rest> {
    let task = Task::load(visit.tx, id).await?;
    let (command, words) = menu::split(text).unwrap_or(("task", text));
    let is_same_kind = matches!(menu::command(&format!("/{command}")), Some(Command::Task | Command::Goal));
    if task.status == Status::Cancelled || !is_same_kind || words.is_empty() {
        return Ok(Rest::Anew);
    }
    if reply::means_cancel(words) {
        return reply::steer_task(visit, id, words).await.map(|_| Rest::Nothing);
    }
    task.retitle(visit.tx, words).await?;
    let correction = format!("The person has corrected their message. It now reads: {words}");
    let told = task.tell(visit.tx, &visit.chat.actor(), &correction).await?;
    visit.send(task.told_receipt(told, words, visit.language())).await?;
    visit.chat.note(visit.tx, &format!("The person corrected task {id}: {words}")).await.map(|()| Rest::Nothing)
}

async fn correct_trigger(visit: &mut Visit<'_>, id: TriggerId, before: &Received, text: &str) -> Result<Rest> {
    let mut trigger = Trigger::load(visit.tx, id).await?;
    if trigger.state == State::Deleted {
        return Ok(Rest::Anew);
    }
    let words = menu::split(text).map(|(_, words)| words);
    match (trigger.kind, menu::command(text), words) {
        (Kind::Watch, Some(Command::Watch), Some(words)) | (Kind::Webhook, Some(Command::Webhook), Some(words)) => {
            return trigger_card::edit(visit, id, words).await.map(|()| Rest::Nothing);
        }
        (Kind::Reminder | Kind::Run, None | Some(Command::Remind | Command::Schedule), _) => {
            let asked = words.map_or(Asked::InChat, |_| Asked::As(trigger.kind));
            if let Some((form, guess)) = reread(visit, &trigger, before, words.unwrap_or(text), asked) {
                let undo = trigger.restorer();
                trigger.reshape(visit.tx, form).await?;
                visit.note_set(&trigger).await?;
                return trigger_buttons::confirm(visit, &mut trigger, guess, Some(undo)).await.map(|()| Rest::Nothing);
            }
            // It still asks for the same kind of thing, so what stands is kept until the change is understood.
            let request = phrase::read(words.unwrap_or(text), asked, visit.now());
            if request.is_some_and(|request| request.kind == trigger.kind) {
                if !visit.has_model().await? {
                    refuse!("edit-not-understood");
                }
                return Ok(Rest::ForModel);
            }
        }
        _ => {}
    }
    if let Some(undo) = trigger.switch_back() {
        trigger.set_state(visit.tx, State::Deleted).await?;
        let note = format!("The hub deleted {} {id}, since its message was edited.", trigger.kind.as_str());
        visit.chat.note(visit.tx, &note).await?;
        trigger_buttons::confirm(visit, &mut trigger, None, Some(undo)).await?;
    }
    Ok(Rest::Anew)
}

/// "In an hour" and "tomorrow" are counted from when the message was sent, so mending a word moves nothing.
fn reread(
    visit: &Visit<'_>,
    trigger: &Trigger,
    before: &Received,
    words: &str,
    asked: Asked,
) -> Option<(Form, Option<Guess>)> {
    let read = |now: Now| {
        if let Some(when) = phrase::read_when(words, now) {
            return Some((trigger.text.clone(), when.ok()?));
        }
        if let Some(when) = phrase::read_pointing(words, asked, now) {
            return Some((trigger.text.clone(), when));
        }
        let request = phrase::read(words, asked, now).filter(|request| request.kind == trigger.kind)?;
        Some((request.text, request.when.ok()?))
    };
    let is_usable = |(_, (schedule, _)): &(String, (Schedule, _))| {
        *schedule == *trigger.schedule || schedule.next(visit.tx.now, visit.chat.person.zone).is_some()
    };
    let as_sent = read(Now { moment: before.created_at, ..visit.now() }).filter(is_usable);
    let (text, (schedule, guess)) = as_sent.or_else(|| read(visit.now()).filter(is_usable))?;
    Some((Form { text, schedule, ..trigger.form() }, guess))
}
