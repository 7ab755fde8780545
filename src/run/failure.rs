//! Why a run ended without an answer, and how a person is told.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    attention::{Chat, Notice, once},
    card,
    clock::HOUR,
    computer::protocol::Mishap,
    decisions::caps::Purse,
    engine::{Fault, FaultKind},
    locale::{Arg, Msg},
    store::Tx,
    team::Topic,
    text,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    NoModel,
    Model(Fault),
    OutOfSteps,
    Repeating,
    Crashing,
    /// The hub itself kept failing at one step.
    Broken,
    Silent,
    /// Every try met the model's length limit, with nothing to show.
    TooLong,
    Capped(Purse),
    Engine {
        engine: String,
        computer: String,
        mishap: Mishap,
        detail: String,
    },
    Away {
        computer: String,
        is_revoked: bool,
    },
    /// In the model's own words: what it tried and what would help.
    GaveUp(String),
}

impl Failure {
    pub fn explain(&self) -> Msg {
        match self {
            Failure::NoModel => msg!("failure-no-model"),
            Failure::Model(fault) => fault.explain(),
            Failure::OutOfSteps => msg!("failure-steps"),
            Failure::Repeating => msg!("failure-repeating"),
            Failure::Crashing => msg!("failure-crashing"),
            Failure::Broken => msg!("failure-broken"),
            Failure::Silent => msg!("failure-silent"),
            Failure::TooLong => msg!("failure-too-long"),
            Failure::Capped(purse) => msg!("failure-capped", cap = purse.describe()),
            Failure::Engine { engine, computer, mishap, detail } => msg!(
                "failure-engine",
                engine = engine,
                computer = computer,
                mishap = *mishap,
                has_detail = !detail.is_empty(),
                detail = text::line(detail, 300)
            ),
            Failure::Away { computer, is_revoked } => {
                msg!("failure-away", computer = computer, is_revoked = *is_revoked)
            }
            Failure::GaveUp(reason) => msg!("as-is", text = Arg::Raw(card::from_model(reason))),
        }
    }

    /// Whether it will last until the operator acts.
    pub fn is_lasting(&self) -> bool {
        matches!(self, Failure::Model(fault) if fault.is_lasting())
    }

    /// A spent quota rings whenever it happens.
    pub fn topic(&self) -> Topic {
        if matches!(self, Failure::Model(Fault { kind: FaultKind::Quota, .. })) { Topic::Alarm } else { Topic::Failure }
    }

    /// Tells of one that lasts, where it would otherwise pass unseen. `wording` puts its reason in words.
    pub async fn warn(&self, tx: &mut Tx, chat: &Chat, wording: impl FnOnce(Msg) -> Msg) -> Result<()> {
        if self.is_lasting() && self.is_news(tx, chat).await? {
            Notice::new(self.topic(), chat.language().card(wording(self.explain()))).raise(tx, chat).await?;
        }
        Ok(())
    }

    /// Whether this person has yet to hear of it. One that lasts is explained once in six hours.
    pub async fn is_news(&self, tx: &mut Tx, chat: &Chat) -> Result<bool> {
        match self {
            Failure::Model(fault) if self.is_lasting() => {
                once::first_time(tx, &format!("{} {} {}", fault.setting, fault.kind.as_str(), chat.person.id), HOUR * 6)
                    .await
            }
            _ => Ok(true),
        }
    }

    pub async fn explain_once(&self, tx: &mut Tx, chat: &Chat) -> Result<Msg> {
        Ok(match self {
            Failure::Model(fault) if !self.is_news(tx, chat).await? => msg!("failure-still", kind = fault.kind),
            _ => self.explain(),
        })
    }
}
