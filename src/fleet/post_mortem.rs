//! The draft of a post-mortem, written from the record and not by a model.

use std::time::Duration;

use anyhow::Result;

use super::{
    incident::Incident,
    monitor::{self, StateEvent},
    runs,
};
use crate::{
    accounting::audit::AuditRecord,
    attention::Chat,
    decisions::{Asker, Decision, list::QueueView},
    knowledge::{Draft, DraftAuthor, ItemContent, ItemEdit, Project, Proposal},
    store::{Conn, Tx, ids::AgentId},
    team::Person,
    text,
    time::clock::{MINUTE, Timestamp},
    wording::locale::{self, Arg, Msg},
};

/// The most lines in one section.
const MAX_LINES: i64 = 100;
/// The time before an incident that its record covers too, since that shows what led to it.
const LEAD_IN: Duration = MINUTE.saturating_mul(15);

/// Proposes the draft to the knowledge base of the chat's project.
pub(super) async fn propose(tx: &mut Tx, chat: &Chat, incident: &Incident) -> Result<()> {
    let record = IncidentRecord::read(tx, incident.created_at - LEAD_IN).await?;
    let doc = record.lay_out(incident, &chat.person, tx.now);

    let access = Project::current(tx, chat, chat.project_id).await?;
    let conversation = format!("incident {}", incident.id);
    let asker = Asker::in_chat(AgentId::ASSISTANT, chat);
    let author = DraftAuthor {
        asker,
        conversation: conversation.clone(),
        reader: conversation.clone(),
        patience: MINUTE,
    };
    Draft::open(tx, &access, &author)
        .await?
        .propose(tx, ItemEdit::Create(doc))
        .await?;
    Proposal::send_notices(tx, &conversation, true).await
}

/// What happened during an incident, what people did about it, and what they decided.
struct IncidentRecord {
    /// The changes of state, newest first.
    events: Vec<StateEvent>,
    failed_runs: i64,
    actions: Vec<AuditRecord>,
    decisions: Vec<Decision>,
}

impl IncidentRecord {
    async fn read(conn: &mut Conn, since: Timestamp) -> Result<IncidentRecord> {
        const ACTIONS: &str = "SELECT * FROM audit
            WHERE id > (SELECT coalesce(max(id), 0) - 100000 FROM audit) AND created_at >= $1
            AND act IN ('declared_incident', 'ended_incident', 'held', 'released', 'stopped',
                'restarted', 'escalated', 'handed_over', 'set_term', 'revoked_key')
            ORDER BY id LIMIT $2";
        Ok(IncidentRecord {
            events: monitor::events(conn, since, MAX_LINES).await?,
            failed_runs: runs::count_failed(conn, since).await?,
            actions: sql!(ACTIONS, since, MAX_LINES).all(conn).await?,
            decisions: QueueView::decided_since(conn, since, MAX_LINES).await?,
        })
    }

    fn lay_out(&self, incident: &Incident, reader: &Person, now: Timestamp) -> ItemContent {
        let language = reader.language;
        let section = |lines: Vec<String>| {
            if lines.is_empty() {
                Arg::Raw(msg!("post-mortem-nothing").markdown(language))
            } else {
                Arg::Raw(lines.join("\n"))
            }
        };
        let content = msg!(
            "post-mortem",
            reason = &incident.reason,
            began = locale::moment(incident.created_at, now, reader.zone),
            span = locale::span(now.since(incident.created_at)),
            happened = section(self.event_lines(reader)),
            done = section(self.action_lines(reader)),
            decided = section(self.decision_lines(reader, now))
        );
        let date = incident.created_at.local(reader.zone).format("%Y-%m-%d");
        let title = msg!(
            "post-mortem-title",
            date = date.to_string(),
            reason = text::line(&incident.reason, 100)
        );
        ItemContent {
            title: title.plain(language),
            content: content.markdown(language),
            ..ItemContent::default()
        }
    }

    fn event_lines(&self, reader: &Person) -> Vec<String> {
        let line = |event: &StateEvent| {
            let what = msg!("named", name = &event.agent, value = event.state.label());
            timed_line(reader, event.created_at, what)
        };
        let mut lines: Vec<String> = self.events.iter().rev().map(line).collect();
        if self.failed_runs > 0 {
            let failed = msg!("post-mortem-failed", count = self.failed_runs);
            lines.push(format!("- {}", failed.markdown(reader.language)));
        }
        lines
    }

    fn action_lines(&self, reader: &Person) -> Vec<String> {
        let line = |record: &AuditRecord| {
            let what = msg!("named", name = record.action(), value = &record.detail);
            timed_line(reader, record.created_at, what)
        };
        self.actions.iter().map(line).collect()
    }

    fn decision_lines(&self, reader: &Person, now: Timestamp) -> Vec<String> {
        let line = |decision: &Decision| {
            let what = msg!(
                "post-mortem-decision",
                name = &decision.agent,
                what = decision.content.heading(),
                verdict = decision.describe_outcome()
            );
            timed_line(reader, decision.decided_at.unwrap_or(now), what)
        };
        self.decisions.iter().map(line).collect()
    }
}

fn timed_line(reader: &Person, at: Timestamp, what: Msg) -> String {
    let time = at.local(reader.zone).format("%H:%M");
    format!("- {time} {}", what.markdown(reader.language))
}
