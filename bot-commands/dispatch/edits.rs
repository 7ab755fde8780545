//! An edited message corrects what it caused.

use anyhow::Result;

use super::{
    menu,
    routes::{self, Command, TriggerCorrection},
};
use crate::{
    bot_commands::{
        CommandContext, keywords,
        tasks::steer::steer_task,
        triggers::{trigger_buttons, trigger_card},
    },
    chat::{
        inputs::{HandledInput, InputEffect},
        memory::Memory,
        turn::UserMessage,
        turn_queue,
    },
    run::RunStatus,
    store::ids::{MemoryId, TaskId, TriggerId},
    triggers::{
        Schedule, Trigger, TriggerForm, TriggerState,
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
    message: &mut UserMessage,
) -> Result<EditRemainder> {
    let Some(before) =
        HandledInput::find(ctx.tx, ctx.chat.id, message.id.unwrap_or_default()).await?
    else {
        return Ok(EditRemainder::Anew);
    };
    ctx.cause = before.cause();
    // Telegram also reports a new preview or a moved live location as an edit.
    if before.has_text(&message.text) || before.forwarded_from.is_some() {
        return Ok(EditRemainder::Nothing);
    }
    match before.cause() {
        Some(InputEffect::Trigger(id)) => {
            let rest = correct_trigger(ctx, id, &before, &message.text).await?;
            message.earlier_text = matches!(rest, EditRemainder::ForModel).then_some(before.text);
            Ok(rest)
        }
        Some(InputEffect::Task(id)) => correct_task(ctx, id, &message.text).await,
        Some(InputEffect::Memory(id)) => {
            forget(ctx, id).await?;
            Ok(EditRemainder::Anew)
        }
        Some(InputEffect::Turn(run)) => {
            message.earlier_text = Some(before.text);
            if turn_queue::has_called(ctx.tx, run).await? {
                return Ok(EditRemainder::ForModel);
            }
            turn_queue::withdraw(ctx.tx, run, 1).await?;
            Ok(EditRemainder::Anew)
        }
        None if menu::split(&message.text).is_some() => Ok(EditRemainder::Anew),
        None => refuse!("edit-too-late"),
    }
}

async fn forget(ctx: &mut CommandContext<'_>, id: MemoryId) -> Result<()> {
    let memories = Memory::all_of(ctx.tx, ctx.chat.person.id).await?;
    // One that has been deleted since needs no undoing.
    let Some(memory) = memories.iter().find(|memory| memory.id == id) else {
        return Ok(());
    };
    memory.set_kept(ctx.tx, false).await?;
    ctx.send(memory.receipt(false, ctx.language())).await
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
    if keywords::means_cancel(words) {
        steer_task(ctx, id, words).await?;
        return Ok(EditRemainder::Nothing);
    }
    task.retitle(ctx.tx, words).await?;
    let correction = format!("The person has corrected their message. It now reads: {words}");
    let told = task.tell(ctx.tx, &ctx.chat.actor(), &correction).await?;
    ctx.send(task.told_receipt(told, words, ctx.language()))
        .await?;
    ctx.note(&format!("The person corrected task {id}: {words}"))
        .await?;
    Ok(EditRemainder::Nothing)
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
    let command = menu::command(text);
    match routes::correction_of(trigger.kind) {
        TriggerCorrection::EditBy(own) => {
            if command == Some(own)
                && let Some(words) = words
            {
                trigger_card::edit(ctx, id, words).await?;
                return Ok(EditRemainder::Nothing);
            }
        }
        TriggerCorrection::Reread => {
            if matches!(command, None | Some(Command::Remind | Command::Schedule)) {
                let corrected = correct_phrase(ctx, &mut trigger, before, text).await?;
                if let Some(rest) = corrected {
                    return Ok(rest);
                }
            }
        }
        TriggerCorrection::Replace => {}
    }
    if let Some(undo) = trigger.undo_state_button() {
        trigger.set_state(ctx.tx, TriggerState::Deleted).await?;
        let note = format!(
            "The hub deleted {} {id}, since its message was edited.",
            trigger.kind.as_str()
        );
        ctx.note(&note).await?;
        trigger_buttons::confirm(ctx, &mut trigger, None, Some(undo)).await?;
    }
    Ok(EditRemainder::Anew)
}

/// Corrects a trigger that was made from a time and a text. `None` when the message no longer asks
/// for a trigger of that kind.
async fn correct_phrase(
    ctx: &mut CommandContext<'_>,
    trigger: &mut Trigger,
    before: &HandledInput,
    text: &str,
) -> Result<Option<EditRemainder>> {
    let (words, asked) = match menu::split(text) {
        Some((_, words)) => (words, RequestSource::As(trigger.kind)),
        None => (text, RequestSource::InChat),
    };
    if let Some((form, guess)) = reread(ctx, trigger, before, words, asked) {
        let undo = trigger.undo_edit_button();
        trigger.apply_form(ctx.tx, form).await?;
        ctx.note_set(trigger).await?;
        trigger_buttons::confirm(ctx, trigger, guess, Some(undo)).await?;
        return Ok(Some(EditRemainder::Nothing));
    }
    let request = phrase::read(words, asked, ctx.now());
    if request.is_none_or(|request| request.kind != trigger.kind) {
        return Ok(None);
    }
    // It still asks for the same kind of thing, so what stands is kept until the change is
    // understood.
    if !ctx.has_model().await? {
        refuse!("edit-not-understood");
    }
    Ok(Some(EditRemainder::ForModel))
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
    let form = TriggerForm {
        text,
        schedule,
        ..trigger.form()
    };
    Some((form, guess))
}
