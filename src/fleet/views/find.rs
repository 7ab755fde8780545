//! `/find`: views, actions, agents, open decisions and tasks at once.

use anyhow::Result;
use serde_json::json;

use super::{
    FleetAction, FleetControl, FleetView, ViewContext, context::ListRow, entry_line, name_of,
};
use crate::{
    attention::Scope,
    decisions::list,
    display::card::{Card, ListPage},
    fleet::census::Census,
    text,
    wording::locale::{Language, Msg},
    work::{DigestSection, TaskButton, list::TaskQuery},
};

const COMMANDS: [&str; 30] = [
    "incident",
    "freeze",
    "unfreeze",
    "stopall",
    "shift",
    "decisions",
    "tasks",
    "agents",
    "computers",
    "rules",
    "skills",
    "policies",
    "inbox",
    "digest",
    "kb",
    "task",
    "goal",
    "remind",
    "schedule",
    "watch",
    "channels",
    "memory",
    "settings",
    "people",
    "talk",
    "audit",
    "login",
    "webhook",
    "new",
    "help",
];
const CONTROLS: [FleetControl; 6] = [
    FleetControl::Pause,
    FleetControl::Resume,
    FleetControl::Stop,
    FleetControl::Restart,
    FleetControl::Escalate,
    FleetControl::Quarantine,
];

fn is_called(label: Msg, words: &str) -> bool {
    [Language::En, Language::Ru]
        .iter()
        .any(|language| text::fold(&label.plain(*language)).contains(&text::fold(words)))
}

impl ViewContext<'_> {
    pub(super) async fn find(&mut self, words: String, page: i64) -> Result<Card> {
        let census = Census::take(self.conn).await?;
        let mut rows = Vec::new();
        let language = self.person.language;
        let commands =
            COMMANDS.map(|name| (name, json!(FleetAction::Command { typed: name.into() })));
        for (name, action) in FleetView::all()
            .map(|(name, view)| (name, json!(view)))
            .into_iter()
            .chain(commands)
        {
            rows.extend(
                (name.contains(text::fold(&words).trim_start_matches('/'))
                    || is_called(name_of(name), &words))
                .then(|| {
                    ListRow::new(format!("▶️ {} · /{name}", self.text(name_of(name))), action)
                }),
            );
        }
        // "pause crawler" is an action.
        let (verb, rest) = text::first_word(&words);
        let control = CONTROLS.into_iter().find(|control| {
            !rest.is_empty()
                && verb.chars().count() > 3
                && is_called(msg!("button-control", control = *control), verb)
        });
        for agent in census
            .deployed()
            .filter(|agent| agent.is_found_by(if control.is_some() { rest } else { &words }))
        {
            rows.push(match control {
                Some(control) => {
                    let text = self.text(msg!(
                        "named",
                        name = msg!("button-control", control = control),
                        value = agent.label()
                    ));
                    ListRow::new(
                        format!("▶️ {text}"),
                        FleetAction::Control {
                            agent: agent.id,
                            control,
                            is_confirmed: false,
                        },
                    )
                }
                None => ListRow::new(
                    format!("🤖 {}", self.text(agent.headline())),
                    FleetView::Agent { agent: agent.id },
                ),
            });
        }
        let mut unshown = 0;
        for view in [
            list::QueueView::Waiting,
            list::QueueView::Snoozed,
            list::QueueView::Hidden,
        ] {
            let (all, found) = view.page(self.conn, self.person, &words, 1).await?;
            unshown += all.total - found.len() as i64;
            rows.extend(found.iter().filter(|entry| entry.is_open()).map(|entry| {
                ListRow::new(
                    format!("🔐 {}", entry_line(entry, language)),
                    FleetAction::Command {
                        typed: format!("start question_{}", entry.id),
                    },
                )
            }));
        }
        for section in [
            DigestSection::Work,
            DigestSection::Schedules,
            DigestSection::Channels,
        ] {
            let query = TaskQuery {
                section,
                search: words.clone(),
                ..TaskQuery::default()
            };
            let (all, found) = query
                .run(
                    self.conn,
                    Scope {
                        person: None,
                        chat: None,
                    },
                )
                .await?;
            unshown += all.total - found.len() as i64;
            rows.extend(found.iter().map(|task| {
                ListRow::new(
                    format!(
                        "📋 {}",
                        self.text(msg!("task-row", id = task.id, title = &task.title))
                    ),
                    TaskButton::Open { task: task.id },
                )
            }));
        }
        let page = ListPage::of(page, rows.len() as i64);

        let heading = self.card(msg!("found", total = page.total + unshown, words = &words));
        let card = self.listed(heading, page, page.slice(&rows).to_vec(), |page| {
            FleetView::Find {
                words: words.clone(),
                page,
            }
        });
        Ok(if unshown > 0 {
            card.line(self.text(msg!("found-more", count = unshown)))
        } else {
            card
        })
    }
}
