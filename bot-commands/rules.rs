//! `/rules`: where each kind of work goes.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Visit;
use crate::{
    card::{Button, Page},
    team::{Destination, Rule, RuleButton, Team},
};

#[derive(Serialize, Deserialize)]
pub struct Press {
    pub rules: i64,
}

/// "render → workstation", "code goes to Codex", "render on the workstation".
pub async fn command(visit: &mut Visit<'_>, typed: &str) -> Result<()> {
    if typed.is_empty() {
        return list(visit, 1).await;
    }
    visit.must_be_owner_in_private()?;
    let parts = pattern!(
        r"(?is)^(.+?)\s*(?:→|-+>|=>?|:|—|\s(?:-|goes to|go to|to|on|на|в|к|ид[её]т (?:к|в|на))\s)\s*(?:the\s+|my\s+)?(.+)$"
    );
    let parts = parts.captures(typed.trim_end_matches('.')).ok_or(msg!("rule-unclear"))?;
    let (team, mut to) = (Team::load(visit.tx).await?, Destination::default());
    for name in pattern!(r"(?i)[,+]|\s(?:on|with|and|на|и|через)\s(?:the\s)?")
        .split(&parts[2])
        .filter(|name| !name.trim().is_empty())
    {
        team.name(name, &mut to)?;
    }
    team.must_fit(&to)?;
    let receipt = Rule::add(visit.tx, &visit.chat.actor(), &parts[1], to, visit.chat.language()).await?;
    visit.send(receipt).await
}

pub async fn press(visit: &mut Visit<'_>, press: RuleButton) -> Result<()> {
    visit.chat.person.must_be_owner()?;
    let (by, language) = (visit.chat.actor(), visit.language());
    let receipt = match press {
        RuleButton::Remove { id } => Rule::remove(visit.tx, &by, id, language).await?,
        RuleButton::Restore { rule } => Rule::add(visit.tx, &by, &rule.work, rule.to, language).await?,
    };
    visit.show(receipt).await
}

pub async fn list(visit: &mut Visit<'_>, page: i64) -> Result<()> {
    let team = Team::load(visit.tx).await?;
    let page = Page::of(page, team.rules.len() as i64);
    let (mut card, mut buttons) = (visit.card(msg!("rules-list", total = page.total)), Vec::new());
    for (number, rule) in (page.offset() + 1..).zip(page.slice(&team.rules)) {
        card = card.line(visit.text(msg!("numbered", number = number, text = rule.describe(&team))));
        buttons.extend(
            visit
                .chat
                .person
                .is_owner()
                .then(|| Button::new(format!("✕ {number}"), RuleButton::Remove { id: rule.id })),
        );
    }
    visit
        .show(card.paragraph(visit.text(msg!("rules-hint"))).grid(buttons).row(page.buttons(|rules| Press { rules })))
        .await
}
