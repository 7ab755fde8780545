//! Routing rules: a kind of work, and where it goes.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Team;
use crate::{
    accounting::audit::{Actor, AuditAction},
    display::card::Card,
    store::{
        Json, Tx,
        ids::{AgentId, ComputerId},
    },
    text::{self, stems},
    wording::locale::{Language, Msg},
};

const MAX_RULES: usize = 50;
const MAX_RULE_CHARS: usize = 100;

/// Where work goes. Whatever is `None` is left open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Destination {
    pub agent: Option<AgentId>,
    pub computer: Option<ComputerId>,
    pub engine: Option<String>,
    pub skill: Option<String>,
    /// The agent that a trigger was given to, who runs it unless the request or a rule names
    /// another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maker: Option<AgentId>,
}

/// A kind of work, and the destination that it is sent to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RoutingRule {
    pub id: i64,
    /// The words for the work, with commas between alternatives.
    pub work: String,
    pub to: Destination,
}

/// The Undo on a rule's receipt.
#[derive(Serialize, Deserialize)]
#[serde(tag = "rule_button", rename_all = "snake_case")]
pub enum RuleButton {
    Remove { id: i64 },
    Restore { rule: RoutingRule },
}

impl RoutingRule {
    /// Adds a rule, which replaces one for the same words. Returns its id and the receipt.
    pub async fn add(
        tx: &mut Tx,
        by: &Actor,
        work: &str,
        to: Destination,
        language: Language,
    ) -> Result<(i64, Card)> {
        let work = text::line(work, MAX_RULE_CHARS + 1);
        let team = Team::load(tx).await?;
        let earlier = team
            .rules
            .iter()
            .find(|rule| stems::of(&rule.work) == stems::of(&work));
        if stems::of(&work).is_empty()
            || work.chars().count() > MAX_RULE_CHARS
            || to == Destination::default()
        {
            refuse!("rule-unclear");
        }
        if team.rules.len() >= MAX_RULES && earlier.is_none() {
            refuse!("rules-too-many", limit = MAX_RULES);
        }
        sql!(
            "DELETE FROM rules WHERE id = $1",
            earlier.map(|rule| rule.id)
        )
        .run(tx)
        .await?;
        let id = sql!(
            "INSERT INTO rules (work, destination) VALUES ($1, $2) RETURNING id",
            work,
            Json(&to)
        )
        .value(tx)
        .await?;
        let rule = RoutingRule { id, work, to }.describe(&team);
        by.record(tx, AuditAction::SetRule, &rule.to_string())
            .await?;
        let undo = match earlier {
            Some(rule) => RuleButton::Restore { rule: rule.clone() },
            None => RuleButton::Remove { id },
        };
        Ok((id, receipt(rule, true, undo, language)))
    }

    pub async fn remove(tx: &mut Tx, by: &Actor, id: i64, language: Language) -> Result<Card> {
        let team = Team::load(tx).await?;
        let rule = team
            .rules
            .iter()
            .find(|rule| rule.id == id)
            .ok_or(msg!("rule-unknown"))?;
        sql!("DELETE FROM rules WHERE id = $1", id).run(tx).await?;
        let description = rule.describe(&team);
        by.record(tx, AuditAction::Removed, &description.to_string())
            .await?;
        let undo = RuleButton::Restore { rule: rule.clone() };
        Ok(receipt(description, false, undo, language))
    }

    pub fn describe(&self, team: &Team) -> Msg {
        msg!("rule", work = &self.work, to = team.describe(&self.to))
    }

    /// Whether a request has all the stems of one of the rule's alternatives. A Russian word may
    /// stand behind a prefix.
    pub fn covers(&self, request_stems: &[String]) -> bool {
        let is_present = |stem: &String| {
            request_stems.iter().any(|word| {
                word == stem || !stem.is_ascii() && stem.chars().count() > 4 && word.contains(stem)
            })
        };
        self.work
            .split([',', ';', '/'])
            .map(stems::of)
            .any(|wanted| !wanted.is_empty() && wanted.iter().all(is_present))
    }
}

fn receipt(rule: Msg, kept: bool, undo: RuleButton, language: Language) -> Card {
    let card = language.receipt(msg!("rule-receipt", kept = kept, rule = rule));
    card.row([language.button(msg!("button-undo"), undo)])
}
