//! `/rules`: where each kind of work goes.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    bot_commands::CommandContext,
    display::card::{Button, ListPage},
    team::{Destination, RoutingRule, RuleButton, Team},
    wording::locale::Msg,
};

/// Opens a page of the list.
#[derive(Serialize, Deserialize)]
pub struct RuleListButton {
    #[serde(rename = "rules")]
    pub page: i64,
}

/// "render → workstation", "code goes to Codex", "render on the workstation", or several of them.
pub async fn command(ctx: &mut CommandContext<'_>, typed: &str) -> Result<()> {
    if typed.is_empty() {
        return list(ctx, 1).await;
    }
    ctx.must_be_owner_in_private()?;
    let team = Team::load(ctx.tx).await?;
    let typed = typed.trim_end_matches('.');
    let clauses = typed
        .split([',', ';', '\n'])
        .filter(|clause| !clause.trim().is_empty());
    let rules: Result<Vec<_>, Msg> = clauses.map(|clause| read(&team, clause)).collect();
    // A comma may also stand inside one rule.
    let rules = rules.or_else(|_| read(&team, typed).map(|rule| vec![rule]))?;
    for (work, to) in rules {
        team.must_fit(&to)?;
        let (_, receipt) =
            RoutingRule::add(ctx.tx, &ctx.chat.actor(), work, to, ctx.chat.language()).await?;
        ctx.send(receipt).await?;
    }
    Ok(())
}

/// An arrow ends the kind of work. With none, it is the first preposition that only names follow.
fn read<'a>(team: &Team, rule: &'a str) -> Result<(&'a str, Destination), Msg> {
    let prepositions = pattern!(r"(?i):|—|\s(?:-|goes to|go to|to|on|на|в|к|ид[её]т (?:к|в|на))\s");
    let arrow = pattern!(r"→|-+>|=>?").find(rule);
    let mut reading = Err(msg!("rule-unclear"));
    let divides = match arrow {
        Some(arrow) => vec![arrow],
        None => prepositions.find_iter(rule).collect(),
    };
    for divide in divides {
        let work = rule[..divide.start()].trim();
        let names = &rule[divide.end()..];
        let mut to = Destination::default();
        let between = pattern!(r"(?i)[,+]|(?:^|\s)(?:(?:on|with|and|на|и|через|the|my)\s+)+");
        let mut names = between
            .split(names)
            .filter(|name| !name.trim().is_empty())
            .peekable();
        if reading.is_err() && !work.is_empty() && names.peek().is_some() {
            reading = names
                .try_for_each(|name| team.resolve_name(name, &mut to))
                .map(|()| (work, to));
        }
    }
    reading
}

pub async fn press(ctx: &mut CommandContext<'_>, press: RuleButton) -> Result<()> {
    ctx.chat.person.must_be_owner()?;
    let by = ctx.chat.actor();
    let language = ctx.language();
    let receipt = match press {
        RuleButton::Remove { id } => RoutingRule::remove(ctx.tx, &by, id, language).await?,
        RuleButton::Restore { rule } => {
            RoutingRule::add(ctx.tx, &by, &rule.work, rule.to, language)
                .await?
                .1
        }
    };
    ctx.show(receipt).await
}

pub async fn turn_page(ctx: &mut CommandContext<'_>, press: RuleListButton) -> Result<()> {
    list(ctx, press.page).await
}

pub async fn list(ctx: &mut CommandContext<'_>, page: i64) -> Result<()> {
    let team = Team::load(ctx.tx).await?;
    let page = ListPage::of(page, team.rules.len() as i64);
    let mut card = ctx.card(msg!("rules-list", total = page.total));
    let mut buttons = Vec::new();
    for (number, rule) in (page.offset() + 1..).zip(page.slice(&team.rules)) {
        card = card.line(ctx.text(msg!(
            "numbered",
            number = number,
            text = rule.describe(&team)
        )));
        if ctx.chat.person.is_owner() {
            let remove = RuleButton::Remove { id: rule.id };
            buttons.push(Button::new(format!("✕ {number}"), remove));
        }
    }
    ctx.show(
        card.paragraph(ctx.text(msg!("rules-hint")))
            .grid(buttons)
            .row(page.buttons(|page| RuleListButton { page })),
    )
    .await
}
