//! The draft of a post-mortem, written from the record and not by a model.

use std::time::Duration;

use anyhow::Result;

use super::{incident::Incident, monitor, runs};
use crate::{
    accounting::audit::AuditRecord,
    attention::Chat,
    decisions::{Asker, list::QueueView},
    knowledge::{Draft, DraftAuthor, ItemContent, ItemEdit, Project, Proposal},
    store::{Tx, ids::AgentId},
    text,
    time::clock::{MINUTE, Timestamp},
    wording::{
        locale,
        locale::{Arg, Msg},
    },
};

/// Of each section.
const MAX_LINES: i64 = 100;
/// What led to it is part of it.
const LEAD: Duration = MINUTE.saturating_mul(15);

pub(super) async fn propose(tx: &mut Tx, chat: &Chat, incident: &Incident) -> Result<()> {
    let language = chat.language();
    let zone = chat.person.zone;
    let since = incident.created_at - LEAD;
    let now = tx.now;
    let line = |at: Timestamp, what: Msg| {
        format!(
            "- {} {}",
            at.local(zone).format("%H:%M"),
            what.markdown(language)
        )
    };
    let events = monitor::events(tx, since, MAX_LINES)
        .await?
        .into_iter()
        .rev();
    let mut happened: Vec<String> = events
        .map(|(name, state, at)| line(at, msg!("named", name = name, value = state.label())))
        .collect();
    let failed = runs::count_failed(tx, since).await?;
    happened.extend((failed > 0).then(|| {
        format!(
            "- {}",
            msg!("post-mortem-failed", count = failed).markdown(language)
        )
    }));
    const ACTS: &str = "SELECT * FROM audit WHERE id > (SELECT coalesce(max(id), 0) - 100000
        FROM audit) AND created_at >= $1
        AND act IN ('declared_incident', 'ended_incident', 'held', 'released', 'stopped',
        'restarted', 'escalated', 'handed_over', 'set_term', 'revoked_key') ORDER BY id LIMIT $2";
    let done = sql!(ACTS, since, MAX_LINES)
        .all::<AuditRecord>(tx)
        .await?
        .into_iter();
    let done = done
        .map(|record| {
            line(
                record.created_at,
                msg!("named", name = record.action(), value = record.detail),
            )
        })
        .collect();
    let decided = QueueView::decided_since(tx, since, MAX_LINES)
        .await?
        .into_iter();
    let decided = decided
        .map(|entry| {
            line(
                entry.decided_at.unwrap_or(now),
                msg!(
                    "post-mortem-decision",
                    name = &entry.agent,
                    what = entry.content.heading(),
                    verdict = entry.verdict()
                ),
            )
        })
        .collect();
    let section = |lines: Vec<String>| {
        Arg::Raw(if lines.is_empty() {
            msg!("post-mortem-nothing").markdown(language)
        } else {
            lines.join("\n")
        })
    };
    let began = locale::moment(incident.created_at, now, zone);
    let span = locale::span(now.since(incident.created_at));
    let content = msg!(
        "post-mortem",
        reason = &incident.reason,
        began = began,
        span = span,
        happened = section(happened),
        done = section(done),
        decided = section(decided)
    );
    let title = msg!(
        "post-mortem-title",
        date = incident
            .created_at
            .local(zone)
            .format("%Y-%m-%d")
            .to_string(),
        reason = text::line(&incident.reason, 100)
    );

    let access = Project::current(tx, chat, chat.project_id).await?;
    let conversation = format!("incident {}", incident.id);
    let asker = Asker::in_chat(AgentId::ASSISTANT, chat);
    let author = DraftAuthor {
        asker,
        conversation: conversation.clone(),
        reader: conversation.clone(),
        patience: MINUTE,
    };
    let doc = ItemContent {
        title: title.plain(language),
        content: content.markdown(language),
        ..ItemContent::default()
    };
    Draft::open(tx, &access, &author)
        .await?
        .propose(tx, ItemEdit::Create(doc))
        .await?;
    Proposal::tell_of(tx, &conversation, true).await
}
