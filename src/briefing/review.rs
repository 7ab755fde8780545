//! The day review looks for what is failed, stuck, overdue or forgotten. With no candidate it calls
//! no model, and each candidate is raised once.

use std::time::Duration;

use anyhow::Result;
use chrono::{
    NaiveTime,
    Weekday::{Fri, Mon, Thu, Tue, Wed},
};

use crate::{
    attention::{Chat, Notice, Scope, once, policy::Urgency},
    display::rich::RichText,
    run::RunWait,
    store::{Tx, facts::Fact, ids::NoticeId},
    team::{NoticeTopic, Person},
    text,
    time::clock::DAY,
    triggers::{
        JobPurpose, Schedule, Trigger, TriggerForm, TriggerJob, TriggerKind,
        calendar::ScheduleDays,
        check,
        history::{self, SlotOutcome},
    },
    wording::locale::Msg,
    work::{Task, TaskPurpose},
};

const GOAL: &str = "Review these loose ends of mine. If any deserves my attention, say in one notice what and what I could do about it.";
const MAX_CANDIDATES: usize = 20;
/// How long something is left alone before it counts as stuck or forgotten.
const GRACE: Duration = Duration::from_secs(2 * 3_600);

/// Gives a review to each person who has never had one.
pub async fn provide(tx: &mut Tx) -> Result<()> {
    const LACKING: &str = "SELECT * FROM people WHERE NOT removed AND id NOT IN (SELECT person_id
        FROM triggers WHERE kind = 'review') ORDER BY id";
    for person in sql!(LACKING).all::<Person>(tx).await? {
        let times = [10, 18]
            .map(|hour| NaiveTime::MIN + chrono::TimeDelta::hours(hour))
            .into();
        let schedule = Schedule::Calendar {
            days: ScheduleDays::Weekdays(vec![Mon, Tue, Wed, Thu, Fri]),
            times,
        };
        let chat = Chat::home(tx, person).await?;
        Trigger::create(
            tx,
            &chat,
            TriggerKind::Review,
            TriggerForm::new("", schedule),
        )
        .await?;
    }
    Ok(())
}

pub async fn run(tx: &mut Tx, chat: Chat, review: &Trigger, job: TriggerJob) -> Result<()> {
    let chat = Chat::home(tx, chat.person).await?;
    let by_hand = job.purpose != JobPurpose::Slot;
    let language = chat.language();
    let mut found = Vec::new();
    for (key, candidate) in candidates(tx, &chat.person).await? {
        if found.len() < MAX_CANDIDATES
            && (once::first_time(tx, &format!("review {key}"), DAY * 30).await? || by_hand)
        {
            found.push(candidate);
        }
    }
    let outcome = if found.is_empty() {
        job.answer(tx, |person| {
            person
                .language
                .card(msg!("check-nothing", name = review.name(person.language)))
                .into()
        })
        .await?;
        SlotOutcome::Unchanged
    } else if Fact::HasModel.get(tx).await? == Some(true)
        && review.hindrance(tx, &chat).await?.is_none()
    {
        let material: String = found
            .iter()
            .map(|candidate| format!("{}\n", candidate.plain(language)))
            .collect();
        check::start(
            tx,
            &chat,
            review,
            (!by_hand).then_some(job.since),
            GOAL,
            &material,
        )
        .await?;
        SlotOutcome::Ran
    } else {
        let card = found
            .iter()
            .fold(language.card(msg!("review-heading")), |card, candidate| {
                card.line(candidate.markdown(language))
            });
        match by_hand {
            true => job.answer(tx, |_| card.into()).await?,
            false => Notice {
                urgency: Urgency::Digest,
                ..review.notice(NoticeTopic::Review, card)
            }
            .raise(tx, &chat)
            .await
            .map(drop)?,
        }
        SlotOutcome::Changed
    };
    history::settle(tx, job.entry, outcome, None).await
}

/// Each with a key that names it and its trouble.
async fn candidates(tx: &mut Tx, person: &Person) -> Result<Vec<(String, Msg)>> {
    let mut found = Vec::new();
    for task in Task::unfinished(
        tx,
        Scope {
            person: Some(person.id),
            chat: None,
        },
    )
    .await?
    {
        let is_long = task.purpose != TaskPurpose::Goal
            && task.waits_for != Some(RunWait::Subtask)
            && tx.now.since(task.created_at) > GRACE;
        let stands_still =
            (task.is_asking() || task.is_paused()) && tx.now.since(task.touched_at) > GRACE;
        if stands_still || is_long && !task.is_asking() {
            let key = format!("task {} {:?} {}", task.id, task.waits_for, task.turn);
            found.push((
                key,
                msg!(
                    "review-task",
                    id = task.id,
                    title = &task.title,
                    state = task.state()
                ),
            ));
        }
    }
    let (_, waiting) = crate::decisions::list::QueueView::Waiting
        .page(tx, person, "", 1)
        .await?;
    for entry in waiting.iter().filter(|entry| {
        entry.person_id == person.id
            && entry.task_id.is_none()
            && entry.overdue
            && tx.now.since(entry.created_at) > GRACE
    }) {
        found.push((
            format!("decision {}", entry.id),
            msg!(
                "review-decision",
                name = &entry.agent,
                heading = entry.content.heading()
            ),
        ));
    }
    // A failed task or a reminder counts when the person has not written in its chat since, nor
    // acted on it.
    const UNSEEN: &str = "SELECT notices.id, topic = 'reminder', text FROM notices
                  LEFT JOIN tasks ON tasks.id = task_id LEFT JOIN runs ON runs.id = run_id
                  WHERE notices.chat_id IN (SELECT id FROM chats WHERE person_id = $1) AND unread
                  AND notices.created_at BETWEEN $2 AND $3
                    AND (status = 'failed' OR topic = 'reminder' AND (SELECT state FROM triggers
                    WHERE id = notices.trigger_id) = 'finished')
                  ORDER BY notices.id LIMIT 200";
    for (id, is_reminder, text) in sql!(UNSEEN, person.id, tx.now - DAY * 4, tx.now - GRACE)
        .all::<(NoticeId, bool, String)>(tx)
        .await?
    {
        let text = text::line(&RichText::from_markdown(&text).text, 200);
        found.push((
            format!("notice {id}"),
            msg!("review-unseen", is_reminder = is_reminder, text = text),
        ));
    }
    Ok(found)
}
