//! An edited message corrects what it caused.

use anyhow::Result;

use super::{
    CommandContext,
    menu::{self, Command},
    reply, trigger_buttons, trigger_card,
};
use crate::{
    chat::{
        inputs::{HandledInput, InputEffect},
        memory::Memory,
        turn::UserMessage,
        turn_queue,
    },
    run::RunStatus,
    store::ids::{TaskId, TriggerId},
    triggers::{
        Schedule, Trigger, TriggerForm, TriggerKind, TriggerState,
        phrase::{self, Guess, LocalNow, RequestSource},
    },
    work::Task,
};

/// What is left to do with an edited message.
pub enum EditRemainder {
    Nothing,
    /// What it had caused is undone, so it is read like a new one.
    Anew,
    /// Only the model can tell what has to change.
    ForModel,
}

pub async fn correct(
    ctx: &mut CommandContext<'_>,
    said: &mut UserMessage,
) -> Result<EditRemainder> {
    let Some(before) = HandledInput::find(ctx.tx, ctx.chat.id, said.id.unwrap_or_default()).await?
    else {
        return Ok(EditRemainder::Anew);
    };
    ctx.cause = before.cause();
    // Telegram also reports a new preview or a moved live location as an edit.
    if before.has_text(&said.text) || before.forwarded_from.is_some() {
        return Ok(EditRemainder::Nothing);
    }
    match before.cause() {
        Some(InputEffect::Trigger(id)) => {
            let rest = correct_trigger(ctx, id, &before, &said.text).await?;
            said.earlier_text = matches!(rest, EditRemainder::ForModel).then_some(before.text);
            Ok(rest)
        }
        Some(InputEffect::Task(id)) => correct_task(ctx, id, &said.text).await,
        Some(InputEffect::Memory(id)) => {
            // One that has been deleted since needs no undoing.
            if let Some(memory) = Memory::all_of(ctx.tx, ctx.chat.person.id)
                .await?
                .iter()
                .find(|m| m.id == id)
            {
                memory.set_kept(ctx.tx, false).await?;
                ctx.send(memory.receipt(false, ctx.language())).await?;
            }
            Ok(EditRemainder::Anew)
        }
        Some(InputEffect::Turn(run)) => {
            said.earlier_text = Some(before.text);
            if turn_queue::has_called(ctx.tx, run).await? {
                return Ok(EditRemainder::ForModel);
            }
            turn_queue::withdraw(ctx.tx, run, 1)
                .await
                .map(|()| EditRemainder::Anew)
        }
        None if menu::split(&said.text).is_some() => Ok(EditRemainder::Anew),
        None => refuse!("edit-too-late"),
    }
}

async fn correct_task(
    ctx: &mut CommandContext<'_>,
    id: TaskId,
    text: &str,
) -> Result<EditRemainder> {
    let task = Task::load(ctx.tx, id).await?;
    let (command, words) = menu::split(text).unwrap_or(("task", text));
    let is_same_kind = matches!(
        menu::command(&format!("/{command}")),
        Some(Command::Task | Command::Goal)
    );
    if task.status == RunStatus::Cancelled || !is_same_kind || words.is_empty() {
        return Ok(EditRemainder::Anew);
    }
    if reply::means_cancel(words) {
        return reply::steer_task(ctx, id, words)
            .await
            .map(|_| EditRemainder::Nothing);
    }
    task.retitle(ctx.tx, words).await?;
    let correction = format!("The person has corrected their message. It now reads: {words}");
    let told = task.tell(ctx.tx, &ctx.chat.actor(), &correction).await?;
    ctx.send(task.told_receipt(told, words, ctx.language()))
        .await?;
    ctx.chat
        .note(ctx.tx, &format!("The person corrected task {id}: {words}"))
        .await
        .map(|()| EditRemainder::Nothing)
}

async fn correct_trigger(
    ctx: &mut CommandContext<'_>,
    id: TriggerId,
    before: &HandledInput,
    text: &str,
) -> Result<EditRemainder> {
    let mut trigger = Trigger::load(ctx.tx, id).await?;
    if trigger.state == TriggerState::Deleted {
        return Ok(EditRemainder::Anew);
    }
    let words = menu::split(text).map(|(_, words)| words);
    match (trigger.kind, menu::command(text), words) {
        (TriggerKind::Watch, Some(Command::Watch), Some(words))
        | (TriggerKind::Webhook, Some(Command::Webhook), Some(words)) => {
            return trigger_card::edit(ctx, id, words)
                .await
                .map(|()| EditRemainder::Nothing);
        }
        (
            TriggerKind::Reminder | TriggerKind::Run,
            None | Some(Command::Remind | Command::Schedule),
            _,
        ) => {
            let asked = words.map_or(RequestSource::InChat, |_| RequestSource::As(trigger.kind));
            if let Some((form, guess)) = reread(ctx, &trigger, before, words.unwrap_or(text), asked)
            {
                let undo = trigger.restorer();
                trigger.reshape(ctx.tx, form).await?;
                ctx.note_set(&trigger).await?;
                return trigger_buttons::confirm(ctx, &mut trigger, guess, Some(undo))
                    .await
                    .map(|()| EditRemainder::Nothing);
            }
            // It still asks for the same kind of thing, so what stands is kept until the change is
            // understood.
            let request = phrase::read(words.unwrap_or(text), asked, ctx.now());
            if request.is_some_and(|request| request.kind == trigger.kind) {
                if !ctx.has_model().await? {
                    refuse!("edit-not-understood");
                }
                return Ok(EditRemainder::ForModel);
            }
        }
        _ => {}
    }
    if let Some(undo) = trigger.switch_back() {
        trigger.set_state(ctx.tx, TriggerState::Deleted).await?;
        let note = format!(
            "The hub deleted {} {id}, since its message was edited.",
            trigger.kind.as_str()
        );
        ctx.chat.note(ctx.tx, &note).await?;
        trigger_buttons::confirm(ctx, &mut trigger, None, Some(undo)).await?;
    }
    Ok(EditRemainder::Anew)
}

/// "In an hour" and "tomorrow" are counted from when the message was sent, so mending a word moves
/// nothing.
fn reread(
    ctx: &CommandContext<'_>,
    trigger: &Trigger,
    before: &HandledInput,
    words: &str,
    asked: RequestSource,
) -> Option<(TriggerForm, Option<Guess>)> {
    let read = |now: LocalNow| {
        if let Some(when) = phrase::read_when(words, now) {
            return Some((trigger.text.clone(), when.ok()?));
        }
        if let Some(when) = phrase::read_pointing(words, asked, now) {
            return Some((trigger.text.clone(), when));
        }
        let request =
            phrase::read(words, asked, now).filter(|request| request.kind == trigger.kind)?;
        Some((request.text, request.when.ok()?))
    };
    let is_usable = |(_, (schedule, _)): &(String, (Schedule, _))| {
        *schedule == *trigger.schedule || schedule.next(ctx.tx.now, ctx.chat.person.zone).is_some()
    };
    let as_sent = read(LocalNow {
        moment: before.created_at,
        ..ctx.now()
    })
    .filter(is_usable);
    let (text, (schedule, guess)) = as_sent.or_else(|| read(ctx.now()).filter(is_usable))?;
    Some((
        TriggerForm {
            text,
            schedule,
            ..trigger.form()
        },
        guess,
    ))
}
