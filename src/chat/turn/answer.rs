//! How a turn's answer reaches the chat: as a draft, at its end, or when it is stopped.

use anyhow::Result;

use crate::{
    attention::{Chat, NewMessage, Notice, outbox},
    chat::turn_queue,
    display::card::{self, Card},
    run::{Run, RunFailure, RunOrigin, RunStop},
    store::{Lease, Tx, ids::AgentId},
    team::{Agent, NoticeTopic},
    work::Task,
};

/// Ends the answer being written or sent, and nothing else. False when there is none.
pub async fn stop(tx: &mut Tx, chat: &Chat) -> Result<bool> {
    let was_sending = outbox::cut_short(tx, chat.person.id, chat.place).await?;
    let Some(run) = turn_queue::first(tx, chat.id).await? else {
        return Ok(was_sending);
    };
    run.cancel(tx).await?;
    if let RunOrigin::Report { raw, .. } = &*run.origin {
        deliver(tx, chat, &run, raw.clone()).await?;
    }
    turn_queue::start_next(tx, chat.id).await?;
    Ok(true)
}

/// Delivers what the turn came to, and starts the next one.
pub async fn stopped(tx: &mut Tx, chat: &Chat, run: &Run, stop: RunStop) -> Result<()> {
    let answer = match stop {
        RunStop::Parked => return Ok(()),
        RunStop::Answered(text) | RunStop::Finished(text) => {
            Ok(answer_markdown(tx, chat, run, &text).await?)
        }
        RunStop::Failed(failure) => Err(failure),
    };
    if let Some(message) = closing_message(tx, chat, run, answer).await? {
        deliver(tx, chat, run, message).await?;
    }
    turn_queue::start_next(tx, chat.id).await
}

/// The model's text, under its agent's name unless that is the assistant.
async fn answer_markdown(tx: &mut Tx, chat: &Chat, run: &Run, text: &str) -> Result<String> {
    let markdown = card::from_model(text);
    if run.agent_id == AgentId::ASSISTANT || text.is_empty() {
        return Ok(markdown);
    }
    let agent = Agent::load(tx, run.agent_id).await?;
    let name = agent.label().markdown(chat.language());
    Ok(format!("**{name}**\n\n{markdown}"))
}

/// The message that ends the turn, if any does. A report that was not retold goes as it is.
async fn closing_message(
    tx: &mut Tx,
    chat: &Chat,
    run: &Run,
    answer: Result<String, RunFailure>,
) -> Result<Option<NewMessage>> {
    if let RunOrigin::Report {
        task,
        question,
        raw,
    } = &*run.origin
    {
        if let Some(retold) = answer.ok().filter(|text| !text.is_empty()) {
            let card = Card::new(retold);
            return Ok(Some(NewMessage {
                card,
                ..raw.clone()
            }));
        }
        let is_answered = *question && !Task::load(tx, *task).await?.is_asking();
        return Ok((!is_answered).then(|| raw.clone()));
    }
    let card = match answer {
        // The model has let its receipts speak.
        Ok(text) if text.is_empty() => return Ok(None),
        Ok(text) => Card::new(text),
        Err(failure) => chat.language().card(failure.explain_once(tx, chat).await?),
    };
    let reply_to = run.reply_to.filter(|_| chat.place.is_group());
    Ok(Some(NewMessage {
        reply_to,
        ..card.into()
    }))
}

/// Where the answer has been growing in a message, that message becomes the one complete copy.
async fn deliver(tx: &mut Tx, chat: &Chat, run: &Run, message: NewMessage) -> Result<()> {
    if let RunOrigin::Report { task, question, .. } = *run.origin
        && question
    {
        Task::load(tx, task).await?.queue_question(tx).await?;
    }
    if chat.place.is_group()
        && let Some(draft) = Run::load(tx, run.id).await?.draft_id
    {
        return outbox::edit(tx, draft, message).await;
    }
    let RunOrigin::Report { task, question, .. } = *run.origin else {
        return chat.send(tx, message).await.map(drop);
    };
    let topic = if question {
        NoticeTopic::Question
    } else {
        NoticeTopic::Result
    };
    let notice = Notice {
        task: Some(task),
        is_conversation: true,
        ..Notice::new(topic, message)
    };
    notice.raise(tx, chat).await.map(drop)
}

/// Shows the answer so far as a message, in a group, where Telegram has no drafts.
pub async fn show_draft(tx: &mut Tx, chat: &Chat, lease: Lease, markdown: String) -> Result<()> {
    let run = Run::load(tx, lease.run).await?;
    if !run.is_held_by(lease) {
        return Ok(());
    }
    let message = NewMessage {
        reply_to: run.reply_to,
        ..Card::new(markdown).into()
    };
    if let Some(draft) = run.draft_id {
        return outbox::show_progress(tx, draft, message).await;
    }
    let draft = chat.send(tx, message).await?;
    sql!("UPDATE runs SET draft_id = $2 WHERE id = $1", run.id, draft)
        .run(tx)
        .await?;
    Ok(())
}
