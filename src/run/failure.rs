//! Why a run ended without an answer, and how a person is told.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    attention::{Chat, Notice, once},
    computer::protocol::EngineFailure,
    decisions::caps::Budget,
    display::card,
    engine::{ModelError, ModelErrorKind},
    store::Tx,
    team::NoticeTopic,
    text,
    time::clock::HOUR,
    wording::locale::{Arg, Msg},
};

/// Why a run ended without an answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunFailure {
    NoModel,
    Model(ModelError),
    OutOfSteps,
    Repeating,
    Crashing,
    /// The hub itself kept failing at one step.
    Broken,
    Silent,
    /// Every try met the model's length limit, with nothing to show.
    TooLong,
    Capped(Budget),
    Engine {
        engine: String,
        computer: String,
        #[serde(rename = "mishap")]
        failure: EngineFailure,
        detail: String,
    },
    #[serde(rename = "away")]
    ComputerOffline {
        computer: String,
        is_revoked: bool,
    },
    /// In the model's own words: what it tried and what would help.
    GaveUp(String),
}

impl RunFailure {
    pub fn explain(&self) -> Msg {
        match self {
            RunFailure::NoModel => msg!("failure-no-model"),
            RunFailure::Model(fault) => fault.explain(),
            RunFailure::OutOfSteps => msg!("failure-steps"),
            RunFailure::Repeating => msg!("failure-repeating"),
            RunFailure::Crashing => msg!("failure-crashing"),
            RunFailure::Broken => msg!("failure-broken"),
            RunFailure::Silent => msg!("failure-silent"),
            RunFailure::TooLong => msg!("failure-too-long"),
            RunFailure::Capped(budget) => msg!("failure-capped", cap = budget.describe()),
            RunFailure::Engine {
                engine,
                computer,
                failure,
                detail,
            } => msg!(
                "failure-engine",
                engine = engine,
                computer = computer,
                failure = *failure,
                has_detail = !detail.is_empty(),
                detail = text::line(detail, 300)
            ),
            RunFailure::ComputerOffline {
                computer,
                is_revoked,
            } => {
                msg!(
                    "failure-away",
                    computer = computer,
                    is_revoked = *is_revoked
                )
            }
            RunFailure::GaveUp(reason) => msg!("as-is", text = Arg::Raw(card::from_model(reason))),
        }
    }

    /// Whether it will last until the operator acts.
    pub fn is_lasting(&self) -> bool {
        matches!(self, RunFailure::Model(fault) if fault.needs_operator())
    }

    /// A spent quota rings whenever it happens.
    pub fn topic(&self) -> NoticeTopic {
        match self {
            RunFailure::Model(fault) if fault.kind == ModelErrorKind::Quota => NoticeTopic::Alarm,
            _ => NoticeTopic::Failure,
        }
    }

    /// Tells of a lasting failure that would otherwise pass unseen. `wording` frames its reason.
    pub async fn warn(
        &self,
        tx: &mut Tx,
        chat: &Chat,
        wording: impl FnOnce(Msg) -> Msg,
    ) -> Result<()> {
        if !self.is_lasting() {
            return Ok(());
        }
        let is_news = self.is_news(tx, chat).await?;
        if is_news {
            let card = chat.language().card(wording(self.explain()));
            Notice::new(self.topic(), card).raise(tx, chat).await?;
        }
        Ok(())
    }

    /// Whether this person has yet to hear of it, which is then noted as done. A lasting failure is
    /// explained once in six hours.
    pub async fn is_news(&self, tx: &mut Tx, chat: &Chat) -> Result<bool> {
        match self {
            RunFailure::Model(fault) if self.is_lasting() => {
                let key = format!(
                    "{} {} {}",
                    fault.setting,
                    fault.kind.as_str(),
                    chat.person.id
                );
                once::first_time(tx, &key, HOUR * 6).await
            }
            _ => Ok(true),
        }
    }

    pub async fn explain_once(&self, tx: &mut Tx, chat: &Chat) -> Result<Msg> {
        let is_news = self.is_news(tx, chat).await?;
        match self {
            RunFailure::Model(fault) if !is_news => Ok(msg!("failure-still", kind = fault.kind)),
            _ => Ok(self.explain()),
        }
    }
}
