//! The draft of a post-mortem, written from the record and not by a model.

use std::time::Duration;

use anyhow::Result;

use super::{incident::Incident, runs, watch};
use crate::{
    attention::Chat,
    audit::Record,
    clock::{MINUTE, Moment},
    decisions::{Asker, list::View},
    ids::AgentId,
    knowledge::{Author, Doc, Draft, Edit, Project, Proposal},
    locale,
    locale::{Arg, Msg},
    store::Tx,
    text,
};

/// Of each section.
const MOST_LINES: i64 = 100;
/// What led to it is part of it.
const LEAD: Duration = MINUTE.saturating_mul(15);

pub(super) async fn propose(tx: &mut Tx, chat: &Chat, incident: &Incident) -> Result<()> {
    let language = chat.language();
    let zone = chat.person.zone;
    let since = incident.created_at - LEAD;
    let now = tx.now;
    let line = |at: Moment, what: Msg| format!("- {} {}", at.local(zone).format("%H:%M"), what.markdown(language));
    let events = watch::events(tx, since, MOST_LINES).await?.into_iter().rev();
    let mut happened: Vec<String> =
        events.map(|(name, state, at)| line(at, msg!("named", name = name, value = state.label()))).collect();
    let failed = runs::count_failed(tx, since).await?;
    happened
        .extend((failed > 0).then(|| format!("- {}", msg!("post-mortem-failed", count = failed).markdown(language))));
    let acts = "SELECT * FROM audit WHERE id > (SELECT coalesce(max(id), 0) - 100000 FROM audit) AND created_at >= $1
        AND act IN ('declared_incident', 'ended_incident', 'held', 'released', 'stopped', 'restarted', 'escalated', 'handed_over', 'set_term', 'revoked_key') ORDER BY id LIMIT $2";
    let done = sql!(acts, since, MOST_LINES).all::<Record>(tx).await?.into_iter();
    let done = done
        .map(|record| line(record.created_at, msg!("named", name = record.deed(), value = record.detail)))
        .collect();
    let decided = View::decided_since(tx, since, MOST_LINES).await?.into_iter();
    let decided = decided
        .map(|entry| {
            line(
                entry.decided_at.unwrap_or(now),
                msg!(
                    "post-mortem-decision",
                    name = &entry.agent,
                    what = entry.matter.heading(),
                    verdict = entry.verdict()
                ),
            )
        })
        .collect();
    let section = |lines: Vec<String>| {
        Arg::Raw(if lines.is_empty() { msg!("post-mortem-nothing").markdown(language) } else { lines.join("\n") })
    };
    let (began, span) = (locale::moment(incident.created_at, now, zone), locale::span(now.since(incident.created_at)));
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
        date = incident.created_at.local(zone).format("%Y-%m-%d").to_string(),
        reason = text::line(&incident.reason, 100)
    );

    let access = Project::current(tx, chat, chat.project_id).await?;
    let conversation = format!("incident {}", incident.id);
    let asker = Asker::in_chat(AgentId::ASSISTANT, chat);
    let author = Author { asker, conversation: conversation.clone(), reader: conversation.clone(), patience: MINUTE };
    let doc = Doc { title: title.plain(language), content: content.markdown(language), ..Doc::default() };
    Draft::open(tx, &access, &author).await?.propose(tx, Edit::Create(doc)).await?;
    Proposal::tell_of(tx, &conversation, true).await
}
