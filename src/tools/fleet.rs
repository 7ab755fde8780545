use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, needed, tool::Record, worded};
use crate::{
    card::Card,
    fleet::{
        census::Census,
        control,
        incident::Incident,
        runs::Which,
        shift::Shift,
        totals::{By, Period},
        views::{Bill, Deed, Roll, View},
    },
    rich::Rich,
    run::Outcome,
    store::Tx,
};

/// Read how the agents are doing and what they spend, or take an action. The person has the same in /fleet.
#[derive(Deserialize, JsonSchema)]
pub struct Fleet {
    of: Option<Subject>,
    action: Option<Action>,
    #[serde(default)]
    period: Period,
    #[serde(default)]
    by: By,
    /// Agents by name, label or computer; a board column; an incident's reason; for shift, an owner and a note.
    #[serde(default)]
    words: String,
    page: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Subject {
    Overview,
    Agents,
    Fleets,
    Board,
    Costs,
    Tokens,
    Runs,
    Errors,
    Readiness,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Pause,
    Resume,
    Freeze,
    Unfreeze,
    Incident,
    Shift,
}

impl Record for Fleet {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<Outcome> {
        let person = &caller.chat.person;
        person.must_be_owner()?;
        let card = match self.action {
            Some(action) => Box::pin(action.take(caller, tx, self.words)).await?,
            None => self.view()?.draw(tx, person, &caller.hub.config.home).await?,
        };
        Ok(Outcome::Result(caller.hub.config.secrets.scrub(&Rich::from_markdown(&card.markdown).text)))
    }
}

impl Fleet {
    fn view(self) -> Result<View> {
        let page = self.page.unwrap_or(1).max(1);
        let bill = |in_tokens| View::Costs(Bill { in_tokens, period: self.period, by: self.by, skipped: page - 1 });
        Ok(match needed(self.of, "of")? {
            Subject::Overview => View::Overview,
            Subject::Agents => View::Registry(Roll { words: self.words, skipped: page - 1, ..Roll::default() }),
            Subject::Fleets => View::Fleets { page },
            Subject::Board => {
                let column = serde_json::from_value(self.words.to_lowercase().replace(' ', "_").into());
                View::Board { column: column.unwrap_or(Which::Queued), page }
            }
            Subject::Costs => bill(false),
            Subject::Tokens => bill(true),
            Subject::Runs => View::Runs { which: Which::All, page },
            Subject::Errors => View::Runs { which: Which::Failed, page },
            Subject::Readiness => View::Readiness,
        })
    }
}

impl Action {
    /// Returns what the person was shown.
    async fn take(self, caller: Caller<'_>, tx: &mut Tx, words: String) -> Result<Card> {
        let (chat, by, language) = (caller.chat, caller.asker().actor, caller.chat.language());
        let receipt = match self {
            Action::Pause | Action::Resume => {
                let agents: Vec<_> = Census::take(tx).await?.named(&worded(words, "words")?)?.into_keys().collect();
                control::hold(tx, &by, &agents, self == Action::Pause, language).await?
            }
            Action::Freeze | Action::Unfreeze => control::set_frozen(tx, &by, self == Action::Freeze, language).await?,
            // Its pinned message is its receipt.
            Action::Incident => {
                let incident = Incident::declare(tx, chat, &worded(words, "words")?).await?;
                return Ok(language.card(incident.headline(tx.now)));
            }
            Action::Shift => {
                let words = worded(words, "words")?;
                let (to, note) = Shift::read(tx, &chat.person, &words).await?;
                let undo = Shift::current(tx).await?.map(|was| {
                    let typed = format!("shift #{} {}", was.person, was.note);
                    language.button(msg!("button-undo"), Deed::Command { typed })
                });
                let receipt = language.receipt(msg!("shift", name = &to.name, note = crate::text::line(note, 500)));
                Shift::hand_over(tx, chat, to, note).await?;
                receipt.row(undo)
            }
        };
        chat.send(tx, receipt.clone()).await.map(|_| receipt)
    }
}
